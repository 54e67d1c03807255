package dds

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// topicType is what an endpoint needs to know of its type.
type topicType struct {
	*cdr.Type
	// scratch is a value for the endpoint's own use. It is nil for raw endpoints that have no type.
	scratch cdr.Message
	// anyVersion says that samples are decoded later, with their writers' own types.
	anyVersion bool
	// raw marks a writer that cannot encode, and verbatim a reader that keeps no instances.
	raw, verbatim bool
}

func typeOf(scratch cdr.Message) topicType {
	return topicType{Type: scratch.CDRType(), scratch: scratch}
}

func (t topicType) representations() (allowed qos.Representation) {
	if t.XCDR1 {
		allowed |= qos.XCDR1
	}
	if t.XCDR2 {
		allowed |= qos.XCDR2
	}
	return allowed
}

func (t topicType) allow(r qos.Representation) error {
	if allowed := t.representations(); r&^allowed != 0 {
		return fmt.Errorf("%w: Representation is %v, but %s allows %v", qos.ErrInconsistent, r, t.Name, allowed)
	}
	return nil
}

// endpoint is what writers and readers share.
type endpoint struct {
	participant *Participant
	guid        wire.GUID
	topic       string
	typ         topicType
	log         *slog.Logger
	local       discovery.Local
	common      builtin.Endpoint
	monitor     monitor
	writesXCDR2 bool

	// mu orders changes of QoS with each other and with Close.
	mu     sync.Mutex
	closed bool
	closer closer
}

// init describes a new endpoint, unless invalid, which is the verdict on its QoS, or a name is at fault.
func (e *endpoint) init(p *Participant, topic string, t topicType, typeName string, omitTypeInformation bool, invalid error) error {
	e.participant, e.topic, e.typ, e.log = p, topic, t, p.log.With("topic", topic)
	e.monitor.endpoint, e.local.CompileFilter = e, t.filterCompiler()
	e.common = builtin.Endpoint{Topic: topic, TypeName: cmp.Or(typeName, t.Name)}
	switch {
	case topic == "" || strings.ContainsRune(topic, 0):
		return errors.New("a topic's name cannot be empty or hold a NUL")
	case e.common.TypeName == "":
		return errors.New("the type has no name")
	case invalid == nil && t.scratch != nil:
		p.types.Describe(&e.common, t.Type, omitTypeInformation)
	}
	return invalid
}

// fail says which endpoint an error, which may be nil, is about.
func (e *endpoint) fail(doing string, err error) error {
	if err == nil {
		return nil
	}
	return &endpointError{doing, e.topic, err}
}

// endpointError makes its text on demand, because the error that it wraps may do so too.
type endpointError struct {
	doing, topic string
	err          error
}

func (e *endpointError) Error() string { return fmt.Sprintf("dds: %s %q: %v", e.doing, e.topic, e.err) }
func (e *endpointError) Unwrap() error { return e.err }

// close withdraws the endpoint once stop has ended its traffic.
func (e *endpoint) close(stop func() error) error {
	return e.closer.once(func() error {
		e.mu.Lock()
		e.closed = true
		e.mu.Unlock()
		err := stop()
		e.monitor.close()
		e.participant.endpoints.remove(e.guid.Entity)
		return e.fail("closing", errors.Join(err, e.participant.discovery.Withdraw(e.guid.Entity)))
	})
}
