package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// ErrConfig is wrapped by the error for a Config that cannot work.
var ErrConfig = errors.New("bad configuration")

// Config describes a bridge. It needs a URL, a Site, and something to export or import.
type Config struct {
	// URL is that of the NATS server, or those of several with commas between them.
	URL string
	// NATS has options for the connections, such as [nats.UserCredentials] and [nats.RootCAs].
	NATS []nats.Option
	// Site is this bridge's name, which no other bridge of the server may have.
	Site string
	// DDS describes the bridge's participant.
	DDS dds.Config

	// Of the Exports in one form, and of the Imports, the first that matches applies.
	Exports []Export
	Imports []Import

	// MaxAge is how long a volatile sample or a request may wait and still be delivered. The
	// exporting and the importing bridge each apply their own. Zero means [DefaultMaxAge]; negative, for ever.
	MaxAge time.Duration
	// Buffer is how many bytes may wait for the link, besides each writer's newest batch. Zero means [DefaultBuffer].
	Buffer int
	// Replicas is for the streams that the bridge creates. Zero means 3 in a cluster, and otherwise 1.
	Replicas int
	// AllowPlaintext lets a domain with DDS-Security be bridged to another host without TLS.
	AllowPlaintext bool
	// Types, if it is set, is asked for the type of a writer that does not give its own. JSON needs one.
	Types func(topic, typeName string) (*dynamic.Type, error)
	// Logger gets a line for each change of state, and reports of drops. Nil means slog.Default.
	Logger *slog.Logger

	// keep is keepTime, which tests shorten.
	keep time.Duration
}

// An Export chooses what other sites may import.
type Export struct {
	// Pattern may have the wildcards *, ? and [...]. One that starts with a slash matches
	// ROS topics, services and actions, and any other matches DDS topics.
	Pattern string
	// JSON sends topics as JSON, for programs that have no DDS. Bridges do not import that form.
	JSON bool
	// MaxRate caps the samples a second of each instance of a best-effort writer. Zero means no cap.
	MaxRate float64
}

// An Import chooses what to take from other sites.
type Import struct {
	// Pattern is as in [Export].
	Pattern string
	// From lists the sites to take it from. None means every other site.
	From   []string
	Naming Naming
}

// Naming says how what is imported is known here.
type Naming uint8

// The kinds of naming. The examples are for a topic of the site robot1.
const (
	// SameName keeps names and partitions.
	SameName Naming = iota
	// SitePrefix makes /robot1/odom of /odom, and robot1/Track of Track.
	SitePrefix
	// SitePartition puts a topic in the partition robot1, or in robot1/NAME if it was in NAME.
	// ROS has no partitions, so services are left out.
	SitePartition
	// OwnPrefix is the reverse of SitePrefix: at robot1, the pattern /cmd_vel takes what other
	// sites export as /robot1/cmd_vel, and names it /cmd_vel.
	OwnPrefix
)

// resolve checks the Config, and fills in the defaults.
func (c *Config) resolve() error {
	var faults []error
	fault := func(format string, args ...any) { faults = append(faults, fmt.Errorf(format, args...)) }
	if c.URL == "" {
		fault("the server's URL is missing")
	}
	faults = append(faults, checkSite(c.Site))
	if len(c.Exports)+len(c.Imports) == 0 {
		fault("there is nothing to export or import")
	}
	for _, e := range c.Exports {
		faults = append(faults, checkPattern(e.Pattern))
		if e.MaxRate < 0 || math.IsNaN(e.MaxRate) {
			fault("the rate for %q is %v", e.Pattern, e.MaxRate)
		}
	}
	for _, i := range c.Imports {
		faults = append(faults, checkPattern(i.Pattern))
		for _, site := range i.From {
			faults = append(faults, checkSite(site))
		}
		if i.Naming > OwnPrefix {
			fault("the Naming for %q is unknown", i.Pattern)
		}
	}
	if c.Buffer < 0 {
		fault("the buffer's size is negative")
	}
	if c.Replicas < 0 || c.Replicas > 5 {
		fault("a stream has 1 to 5 replicas, not %d", c.Replicas)
	}
	if err := errors.Join(faults...); err != nil {
		return fmt.Errorf("%w: %w", ErrConfig, err)
	}
	c.MaxAge, c.Buffer, c.Logger = cmp.Or(c.MaxAge, DefaultMaxAge), cmp.Or(c.Buffer, DefaultBuffer), cmp.Or(c.Logger, slog.Default())
	c.keep = cmp.Or(c.keep, keepTime)
	if c.MaxAge < 0 {
		c.MaxAge = forever
	}
	return nil
}

const forever = time.Duration(math.MaxInt64)
