package dds

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/liveliness"
	"github.com/zdds-go/zdds/runtime/internal/receive"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/typing"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A Participant is a member of a domain. It holds the sockets, finds the other members,
// and owns the writers and readers that are made in it. One serves a whole program.
type Participant struct {
	config    Config
	log       *slog.Logger
	logs      logQueue
	drops     drops.Counters
	engine    *engine.Engine
	discovery *discovery.Service
	types     *typing.Service
	endpoints registry

	closer closer
}

// NewParticipant joins a domain. The participant runs until Close.
func NewParticipant(config Config) (*Participant, error) {
	p := &Participant{config: config}
	if err := p.start(); err != nil {
		return nil, fmt.Errorf("dds: %w", err)
	}
	return p, nil
}

func (p *Participant) start() error {
	c := &p.config
	if err := c.resolve(); err != nil {
		return err
	}
	p.logs.dropped = &p.drops
	p.log = slog.New(queuedHandler{c.Logger.Handler(), &p.logs}).With("dds_domain", c.Domain)
	if c.GUIDPrefix != (GUIDPrefix{}) && c.Security != nil {
		return errors.New("Config.GUIDPrefix cannot be set with Config.Security")
	}
	if c.GUIDPrefix == (GUIDPrefix{}) {
		binary.BigEndian.PutUint16(c.GUIDPrefix[:], uint16(c.Vendor))
		_, _ = rand.Read(c.GUIDPrefix[2:]) // it never fails
	}
	local := describeParticipant(c)
	session, err := p.newSession(&local)
	if err != nil {
		return err
	}
	network := c.transport()
	network.Logger, network.Drops = p.log, &p.drops
	conn, err := transport.Open(c.Network, network)
	if err != nil {
		return err
	}
	alarm, err := c.Network.NewAlarm()
	if err != nil {
		return errors.Join(err, conn.Close())
	}
	if session != nil {
		conn = session.Protect(conn)
	}
	p.engine = engine.New(engine.Config{
		Header: wire.Header{Version: local.Version, Vendor: local.Vendor, Prefix: local.Prefix},
		Conn:   conn, Alarm: alarm, Drops: &p.drops, Directed: session != nil,
		Limits: engine.Limits{
			SampleSize: c.Limits.SampleSize, ReassemblyBytes: c.Limits.ReassemblyBytes,
			OutOfOrderSamples: c.Limits.OutOfOrderSamples, OutOfOrderBytes: c.Limits.OutOfOrderBytes, UnvalidatedRate: c.Limits.StrangerRate,
		},
		Log: p.log, Polling: map[Switch]receive.Polling{On: receive.PollAlways, Off: receive.PollNever}[c.Polling],
		Reserving: map[Switch]receive.Reserving{On: receive.ReserveAlways, Off: receive.ReserveNever}[c.ReserveProcessor],
	})
	p.discovery = discovery.New(p.engine, discovery.Config{
		Local: local, MaxParticipants: c.Limits.Participants, MaxEndpoints: c.Limits.Endpoints, Log: p.log,
	})
	p.engine.OnAssert = liveliness.New(p.engine, p.discovery, liveliness.Topic).Asserted
	p.types = typing.New(p.engine, p.discovery, p.log)
	if session != nil {
		p.secure(session)
	}
	if err := p.discovery.Start(p.types); err != nil {
		return errors.Join(err, p.discovery.Close())
	}
	return nil
}

func describeParticipant(c *Config) builtin.Participant {
	host, _ := os.Hostname() // peers can do without it
	properties := []builtin.Property{{Name: vendors.HostProperty, Value: host}, {Name: vendors.ProcessIDProperty, Value: strconv.Itoa(os.Getpid())}}
	if len(os.Args) > 0 {
		properties = append(properties, builtin.Property{Name: vendors.ProgramProperty, Value: filepath.Base(os.Args[0])})
	}
	return builtin.Participant{
		Prefix: wire.GUIDPrefix(c.GUIDPrefix), Version: wire.Version, Vendor: wire.VendorID(c.Vendor), ZDDS: true,
		Domain: uint32(c.Domain), DomainTag: c.DomainTag, Lease: c.Lease,
		Name: c.Name, UserData: bytes.Clone(c.UserData), Properties: properties,
	}
}

// GUID returns the participant's GUID.
func (p *Participant) GUID() GUID {
	return GUID{Prefix: p.config.GUIDPrefix, Entity: EntityID(wire.EntityParticipant)}
}

// Domain returns the number of the participant's domain.
func (p *Participant) Domain() int { return p.config.Domain }

// AssertLiveliness shows that the writers whose liveliness is manual by participant are alive,
// as any write does.
func (p *Participant) AssertLiveliness() { p.engine.AssertLiveliness() }

// Close closes the participant's readers and writers, says goodbye and frees its sockets.
// It waits up to Config.Linger for samples to be acknowledged, and reports those that are
// not with [ErrUndelivered]. A second call returns nil.
func (p *Participant) Close() error {
	return p.closer.once(func() (err error) {
		writers, readers := p.endpoints.close()
		// Our own writers must not wait for readers that nobody will take from again.
		for _, r := range readers {
			err = errors.Join(err, r.Close())
		}
		err = errors.Join(err, closeWriters(writers), p.discovery.Close())
		p.logs.flush()
		return err
	})
}
