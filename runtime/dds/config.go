package dds

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Config describes a participant. The zero value works. A field that is zero is taken from
// the environment variable that its comment names, and failing that has a default.
type Config struct {
	// Domain is from 1 to 232, or [DomainZero]. Unset, it is ZDDS_DOMAIN, or else domain 0.
	Domain int
	// DomainTag divides a domain: only participants with the same tag see each other.
	DomainTag string
	// Name and UserData are announced to peers, and mean nothing to DDS. They must fit
	// one datagram, which leaves about 64,000 bytes.
	Name     string
	UserData []byte

	// Discovery says how far to look for others (ZDDS_DISCOVERY). The default is the subnet.
	Discovery Discovery
	// Interfaces limits the interfaces used besides loopback (ZDDS_INTERFACES, separated by
	// commas). Each is a name, a pattern such as en*, an address or a subnet.
	Interfaces []string
	// Peers are hosts to look at whatever multicast finds (ZDDS_PEERS, separated by commas).
	// Each is an address or a DNS name, with an optional port.
	Peers []string
	// SharedMemory carries data between zdds participants on one Linux host (ZDDS_SHM).
	// It is on by default.
	SharedMemory Switch
	// Polling says whether a receiver spins for the next sample, which is quicker than sleeping but
	// takes a core (ZDDS_POLL). On does so whenever samples are flowing, and Off never. By default it
	// is brief, and only while an answer is awaited or a stream is saturated.
	Polling Switch
	// ReserveProcessor keeps one of Go's processors for receiving while samples flow (ZDDS_RESERVE), so that
	// busy goroutines cannot delay them. It takes no CPU. By default it is done only if GOMAXPROCS exceeds
	// the number of cores when the participant is made. It works only on Linux.
	ReserveProcessor Switch
	// Port fixes the discovery port (ZDDS_PORT); data takes the next. The default is the
	// lowest free standard pair, which [AnyPort] asks for whatever the environment says.
	Port int
	// Advertise replaces the addresses that are announced (ZDDS_ADVERTISE, separated by commas),
	// for a host whose ports are forwarded from another address.
	Advertise []netip.Addr
	// IPv6 uses IPv6 as well as IPv4. An IPv6 address in another field implies it,
	// as does a host that has no other. Without it, a host that has both uses IPv6 on its
	// own subnets and with private addresses.
	IPv6 bool
	// SocketBuffer is the size of buffer to ask the system for. Zero means 4 MiB.
	SocketBuffer int
	// Network replaces the system's network with a host of package ddstest.
	// The environment then has no say in the fields above.
	Network Network

	// Lease is the longest outage that peers wait out. They give up on a silent participant
	// at most a fifth of it later. Zero means 10 s.
	Lease time.Duration
	// Linger is how long Close waits for acknowledgements. Zero means 2 s; negative, not at all.
	Linger time.Duration
	Limits Limits

	// Security turns on DDS-Security. Package security makes it.
	Security Security
	// Store keeps the histories of transient and persistent writers. Package store makes it.
	Store Store
	// Logger hears of mismatches, drops and lost peers. Nil means slog.Default, or with
	// ZDDS_LOG set to a level such as debug, standard error.
	Logger *slog.Logger

	// GUIDPrefix must be unique in the domain. Zero means a random one. It cannot be
	// set with Security, which derives it from the certificate.
	GUIDPrefix GUIDPrefix
	// Vendor is announced as the implementation. Zero means 0x7A64, which is not registered.
	// Participants with different values treat each other as other vendors'.
	Vendor VendorID
}

// DomainZero is the Domain that means 0, whatever the environment says.
const DomainZero = -1

// AnyPort is the Port that means the lowest free standard pair, whatever the environment says.
const AnyPort = -1

// Switch is a setting that can be left to the environment.
type Switch uint8

// The positions of a Switch.
const (
	On Switch = iota + 1
	Off
)

// Limits bound what peers can make a participant hold. A zero field means the default.
// What is past a limit is refused, counted and, the first time, logged.
type Limits struct {
	// SampleSize is the largest serialized sample to write or take: 256 MiB, and at most 1 GiB.
	SampleSize int
	// ReassemblyBytes is the memory for samples of which only some fragments have come: 512 MiB.
	ReassemblyBytes int
	// OutOfOrderSamples and OutOfOrderBytes bound, in each reader, the samples that wait for
	// an earlier one or for room: 32768 and 32 MiB.
	OutOfOrderSamples, OutOfOrderBytes int
	// Participants and Endpoints bound the remote ones: 4096 and 262144.
	Participants, Endpoints int
	// StrangerRate is the bytes a second that are sent to an unvalidated address, whose participant
	// has not yet shown that it receives there: 25 KiB, and at least 4 KiB. Twenty seconds' worth may go at once.
	StrangerRate int
}

func (l *Limits) resolve() error {
	if min(l.SampleSize, l.ReassemblyBytes, l.OutOfOrderSamples, l.OutOfOrderBytes, l.Participants, l.Endpoints) < 0 {
		return errors.New("a field of Config.Limits is negative")
	}
	l.SampleSize = cmp.Or(l.SampleSize, min(256<<20, cmp.Or(l.ReassemblyBytes, buffer.MaxSize)))
	l.ReassemblyBytes = cmp.Or(l.ReassemblyBytes, max(512<<20, l.SampleSize))
	l.OutOfOrderSamples, l.OutOfOrderBytes = cmp.Or(l.OutOfOrderSamples, 32768), cmp.Or(l.OutOfOrderBytes, 32<<20)
	l.Participants, l.Endpoints = cmp.Or(l.Participants, 4096), cmp.Or(l.Endpoints, 262144)
	// The longest datagram must fit what may go at once.
	l.StrangerRate = cmp.Or(l.StrangerRate, 25<<10)
	if l.StrangerRate < 4<<10 {
		return fmt.Errorf("Config.Limits.StrangerRate is %d; the least is 4096", l.StrangerRate)
	}
	if l.SampleSize > min(buffer.MaxSize, l.ReassemblyBytes) {
		return fmt.Errorf("Config.Limits.SampleSize is %d, which is more than 1 GiB or than ReassemblyBytes", l.SampleSize)
	}
	return nil
}

// resolve fills in the environment and the defaults. Domain is then the domain's number.
func (c *Config) resolve() error {
	if err := c.readEnvironment(); err != nil {
		return err
	}
	if c.Domain == DomainZero {
		c.Domain = 0
	}
	if c.Port == AnyPort {
		c.Port = 0
	}
	if c.Domain < 0 || c.Domain > wire.MaxDomain {
		return fmt.Errorf("Config.Domain is %d; domains run from 0 to %d", c.Domain, wire.MaxDomain)
	}
	c.Lease, c.Linger = cmp.Or(c.Lease, 10*time.Second), cmp.Or(c.Linger, 2*time.Second)
	if c.Lease < 10*time.Millisecond {
		return fmt.Errorf("Config.Lease is %v; the shortest is 10ms", c.Lease)
	}
	c.Vendor = cmp.Or(c.Vendor, vendors.ZDDS)
	if c.Logger == nil {
		c.Logger = slog.Default()
	}
	if c.Network == nil {
		c.Network = transport.System()
	}
	return c.Limits.resolve()
}

func (c *Config) readEnvironment() error {
	real := c.Network == nil
	return errors.Join(
		fromEnvironment("ZDDS_DOMAIN", real && c.Domain == 0, func(value string) (err error) {
			c.Domain, err = strconv.Atoi(value)
			if err != nil || c.Domain < 0 || c.Domain > wire.MaxDomain {
				return fmt.Errorf("want a number from 0 to %d", wire.MaxDomain)
			}
			return nil
		}),
		fromEnvironment("ZDDS_DISCOVERY", real && c.Discovery == 0, func(value string) error {
			return c.Discovery.UnmarshalText([]byte(value))
		}),
		fromEnvironment("ZDDS_INTERFACES", real && c.Interfaces == nil, list(&c.Interfaces)),
		fromEnvironment("ZDDS_PEERS", real && c.Peers == nil, list(&c.Peers)),
		fromEnvironment("ZDDS_PORT", real && c.Port == 0, func(value string) (err error) {
			c.Port, err = strconv.Atoi(value)
			if err != nil || c.Port < 1 || c.Port >= math.MaxUint16 {
				return fmt.Errorf("want a number from 1 to %d", math.MaxUint16-1)
			}
			return nil
		}),
		fromEnvironment("ZDDS_ADVERTISE", real && c.Advertise == nil, addresses(&c.Advertise)),
		fromEnvironment("ZDDS_SHM", real && c.SharedMemory == 0, position(&c.SharedMemory)),
		fromEnvironment("ZDDS_POLL", real && c.Polling == 0, position(&c.Polling)),
		fromEnvironment("ZDDS_RESERVE", real && c.ReserveProcessor == 0, position(&c.ReserveProcessor)),
		fromEnvironment("ZDDS_LOG", c.Logger == nil, func(value string) error {
			var level slog.Level
			if err := level.UnmarshalText([]byte(value)); err != nil {
				return errors.New("want debug, info, warn or error")
			}
			c.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
			return nil
		}),
	)
}

func fromEnvironment(name string, unset bool, set func(value string) error) error {
	value := strings.TrimSpace(os.Getenv(name))
	if !unset || value == "" {
		return nil
	}
	if err := set(value); err != nil {
		return fmt.Errorf("%s=%q: %w", name, value, err)
	}
	return nil
}

func position(into *Switch) func(string) error {
	return func(value string) error {
		*into = map[string]Switch{"on": On, "off": Off}[value]
		if *into == 0 {
			return errors.New("want on or off")
		}
		return nil
	}
}

func list(into *[]string) func(string) error {
	return func(value string) error {
		*into = fields(value)
		return nil
	}
}

func addresses(into *[]netip.Addr) func(string) error {
	return func(value string) error {
		for _, field := range fields(value) {
			a, err := netip.ParseAddr(field)
			if err != nil || a.IsUnspecified() || a.IsMulticast() {
				return fmt.Errorf("%q is not a host's IP address", field)
			}
			*into = append(*into, a)
		}
		return nil
	}
}

func fields(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ';' || r == ' ' })
}
