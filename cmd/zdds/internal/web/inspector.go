package web

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

const (
	// maxInspectors bounds the topics whose values are read at once, for all pages together.
	maxInspectors = 32
	// An inspector keeps the values of so many keys, and of about so many bytes.
	maxKeys, maxKeptBytes = 2000, 128 << 20
	// maxReused is the largest value whose memory may pass from one key to another.
	maxReused = 16 << 10
)

// An inspector keeps the latest value of each key of a topic.
type inspector struct {
	config *Config
	name   string

	mu    sync.Mutex
	topic survey.Topic // as of the last request
	// idl is empty until the type is found. trouble says why values may be missing.
	idl, trouble string
	instances    map[dds.Instance]*instance
	bytes        int
	swept        time.Time // when instances that have ended were last dropped
	plots        map[plotKey]*plot
}

type instance struct {
	id      dds.Instance
	key     string // as JSON
	value   dynamic.Value
	size    int // of its value
	state   dds.InstanceState
	updated time.Time
}

func (n *inspector) say(format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.trouble = fmt.Sprintf(format, args...)
}

// findType turns to the user's files only for a type that the network does not give.
func (n *inspector) findType(ctx context.Context, t survey.Topic) (*topictype.Type, error) {
	source := topictype.Source{Files: topictype.Files{Options: n.config.Files.Options}, Command: "zdds web", TakesNoTopic: true}
	typ, err := source.Resolve(ctx, n.config.Domain, t)
	if err != nil && len(n.config.Files.Paths) > 0 {
		source.Files = n.config.Files
		return source.Resolve(ctx, n.config.Domain, t)
	}
	return typ, err
}

// awaitType keeps asking, since an endpoint that offers the type may yet come. It returns nil if ctx ends.
func (n *inspector) awaitType(ctx context.Context) *topictype.Type {
	for {
		n.mu.Lock()
		topic := n.topic
		n.mu.Unlock()
		typ, err := n.findType(ctx, topic)
		if err == nil {
			return typ
		}
		n.say("%v", err)
		if err := pace.Sleep(ctx, leaseTime); err != nil {
			return nil
		}
	}
}

func (n *inspector) run(ctx context.Context) {
	typ := n.awaitType(ctx)
	if typ == nil {
		return
	}
	text := xtypes.FormatIDL(typ.Model())
	n.mu.Lock()
	n.idl, n.trouble = text, ""
	n.mu.Unlock()
	if holdsRequests(n.name) {
		n.say("A service's requests are not read, since its clients could take this page for a server.")
		return
	}
	values := follow.Values{
		Participant: n.config.Domain.Participant, Topic: n.name, First: typ, Notices: true,
		Backlog: maxBacklog / 2, Full: func() bool { return false },
		Adjust: func(q *qos.Reader, _ *dds.Publication) bool {
			q.Limits.Bytes = maxBacklog
			return true
		},
		Warn: func(writer dds.GUID, cause error) {
			n.say("Some values of writer %v may be missing: %v", writer, cause)
		},
		Handler: func() func(*dynamic.Value, *dds.SampleInfo) error { return n.keep },
	}
	n.say("The topic cannot be read: %v", values.Run(ctx))
}

// keep trades v for the value that it replaces, so that a sample costs no copy.
func (n *inspector) keep(v *dynamic.Value, info *dds.SampleInfo) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	i := n.instances[info.Instance]
	if i == nil && info.Valid {
		i = n.add(v, info.Instance)
	}
	if i == nil {
		return nil
	}
	i.state = info.State
	if !info.Valid {
		return nil
	}
	size := v.SizeCDR(cdr.Format{Encoding: cdr.XCDR2})
	if size > i.size && n.bytes-i.size >= maxKeptBytes {
		n.drop(i) // its old value would pass for the latest
		return nil
	}
	i.value, *v = *v, i.value
	if i.size > maxReused && len(n.instances) > 1 {
		*v = dynamic.Value{} // or in time every key would hold the memory of the largest
	}
	n.bytes += size - i.size
	i.size, i.updated = size, info.ReceivedTime
	for key, p := range n.plots {
		if key.instance == i.id {
			p.add(&i.value, key.field, i.updated)
		}
	}
	return nil
}

// add returns nil if there is no room, even without the instances that have ended.
func (n *inspector) add(v *dynamic.Value, id dds.Instance) *instance {
	if n.full() && time.Since(n.swept) > time.Second {
		n.dropEnded()
	}
	if n.full() {
		return nil
	}
	key, _ := v.AppendKeyJSON(nil) // a value that was decoded has a type
	i := &instance{id: id, key: abridge(string(key))}
	n.instances[id] = i
	return i
}

func (n *inspector) full() bool { return len(n.instances) >= maxKeys || n.bytes >= maxKeptBytes }

func (n *inspector) dropEnded() {
	n.swept = time.Now()
	for _, i := range n.instances {
		if i.state != dds.Alive {
			n.drop(i)
		}
	}
}

func (n *inspector) drop(i *instance) {
	delete(n.instances, i.id)
	n.bytes -= i.size
}
