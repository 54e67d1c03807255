//go:build interop

package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

// Options are a peer's settings. The zero Options give a reliable, volatile, keep-all
// endpoint of type KeyedSeq on the topic Probe.
type Options struct {
	Domain      int
	Topic, Type string

	Reliability qos.Reliability
	// BestAvailable leaves the reliability of a zdds reader unset.
	BestAvailable bool
	Durability    qos.Durability
	// Depth keeps the last so many samples; zero keeps all.
	Depth              int
	Deadline, Lifespan time.Duration
	Liveliness         qos.Liveliness
	Lease              time.Duration
	Ownership          qos.Ownership
	Strength           int
	NoAutoDispose      bool
	Partitions         []string
	UserData           string
	// XCDR is the only encoding, 1 or 2, that a zdds or Cyclone endpoint uses.
	XCDR int

	// Hold leaves samples in the reader until the command "take".
	Hold bool
	// SecondReader gives a Cyclone or Fast DDS participant one more reader, which prints the same events.
	SecondReader bool
	// Reads gives a Cyclone or Fast DDS writer's participant a reader of this topic, as a client or a server has.
	Reads string
	// ParticipantLease is how long others wait for this peer after it is killed.
	ParticipantLease time.Duration
	// Security is the absolute path of a folder in the SROS 2 layout.
	Security string
	// Store is the file in which a zdds or Fast DDS writer keeps a transient or persistent history.
	Store string
	// Env holds NAME=VALUE settings.
	Env []string
}

// Args returns the options as a peer's command line has them.
func (o Options) Args() []string {
	var args []string
	for _, option := range []struct {
		name  string
		value any
	}{
		{"domain", o.Domain}, {"topic", o.Topic}, {"type", o.Type},
		{"best-effort", o.Reliability == qos.BestEffort}, {"durability", int(o.Durability)}, {"depth", o.Depth},
		{"deadline", o.Deadline.Milliseconds()}, {"lifespan", o.Lifespan.Milliseconds()},
		{"liveliness", int(o.Liveliness)}, {"lease", o.Lease.Milliseconds()},
		{"ownership", int(o.Ownership)}, {"strength", o.Strength}, {"no-autodispose", o.NoAutoDispose},
		{"partitions", strings.Join(o.Partitions, ",")}, {"user-data", o.UserData}, {"xcdr", o.XCDR},
		{"best-available", o.BestAvailable}, {"hold", o.Hold}, {"second-reader", o.SecondReader}, {"reads", o.Reads},
		{"participant-lease", o.ParticipantLease.Milliseconds()}, {"security", o.Security}, {"store", o.Store},
	} {
		switch text := fmt.Sprint(option.value); text {
		case "", "0", "false":
		case "true":
			args = append(args, option.name+"=1")
		default:
			args = append(args, option.name+"="+text)
		}
	}
	return args
}

// Peer is a running peer program with one endpoint.
type Peer struct {
	*Process
	Implementation Implementation
	Options        Options
}

// Pub starts a peer with a writer, and returns once the writer exists.
func (h *Host) Pub(impl Implementation, o Options) *Peer {
	h.t.Helper()
	return h.peer(impl, "pub", o)
}

// Sub starts a peer with a reader, and returns once the reader exists.
func (h *Host) Sub(impl Implementation, o Options) *Peer {
	h.t.Helper()
	return h.peer(impl, "sub", o)
}

func (h *Host) peer(impl Implementation, role string, o Options) *Peer {
	h.t.Helper()
	p := h.Launch(impl, PeerProgram, role, o)
	p.Await("ready")
	return &Peer{p, impl, o}
}

// Launch starts a program of an implementation without waiting for it. Args are further NAME=VALUE options.
func (h *Host) Launch(impl Implementation, program Program, role string, o Options, args ...string) *Process {
	h.t.Helper()
	if o.ParticipantLease > 0 {
		impl = impl.WithXML(fmt.Sprintf("<Discovery><LeaseDuration>%dms</LeaseDuration></Discovery>", o.ParticipantLease.Milliseconds()))
	}
	if len(impl.tuning) > 0 {
		args = append(args, "tuning="+strings.Join(impl.tuning, ","))
	}
	return h.Start(slices.Concat(impl.Env(), o.Env), impl.Build(h.t, program), slices.Concat([]string{role}, o.Args(), args)...)
}

// AwaitMatch waits until a writer and a reader, each the other's first, have both reported the match.
func AwaitMatch(pub, sub *Peer) {
	pub.t.Helper()
	pub.Await("matched count=1")
	sub.Await("matched count=1")
}

// Do gives the peer a command and waits for its success. The arguments are those of fmt.Sprintf.
func (p *Peer) Do(format string, args ...any) {
	p.t.Helper()
	p.Send(format, args...)
	if !p.Await("done").Is("ok=1") {
		p.t.Fatalf("%s refused %q", p.name, abridge(fmt.Sprintf(format, args...)))
	}
}

// Write writes a KeyedSeq or KeylessSeq whose encoding, less the header, has the size: at least 12.
func (p *Peer) Write(key, seq, size int) {
	p.t.Helper()
	p.Do("write %d %d %d", key, seq, size)
}

// WritePayload has the peer decode a payload with its own generated code, and write the value.
func (p *Peer) WritePayload(payload []byte) {
	p.t.Helper()
	p.Do("write-payload %x", payload)
}

// AwaitSample requires the reader's next sample to be, intact, what [Peer.Write] makes of the arguments.
func (p *Peer) AwaitSample(key, seq, size int) {
	p.t.Helper()
	want := fmt.Sprintf("sample key=%d seq=%d size=%d intact=1", key, seq, size)
	if got := p.Await("sample"); !got.Is(want) {
		p.t.Fatalf("%s took %q, want %q", p.name, got, want)
	}
}
