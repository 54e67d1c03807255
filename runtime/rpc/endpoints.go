package rpc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// endpoints are a client's or a server's.
type endpoints struct {
	participant *dds.Participant
	writer      *dds.Writer[envelope]
	reader      *dds.Reader[envelope]
	writtenType string
	newBody     func() cdr.Message // for envelope.newBody
}

// open makes both endpoints. They announce one id under idKey, by which peers pair them.
func (e *endpoints) open(p *dds.Participant, written, read Topic, idKey string, headers bool) (err error) {
	id := []byte(idKey + "=" + rand.Text() + ";")
	w, r := written.Writer, read.Reader
	w.Reliability, w.UserData = qos.Reliable, slices.Concat(id, w.UserData)
	r.Reliability, r.UserData = qos.Reliable, slices.Concat(id, r.UserData)
	e.participant, e.writtenType = p, written.New().CDRType().Name
	if !headers {
		e.newBody = read.New
	}
	e.reader, err = dds.NewMessageReader(p, read.Name, func() *envelope { return &envelope{typ: keyless(read.New())} }, r)
	if err != nil {
		return err
	}
	e.writer, err = dds.NewMessageWriter(p, written.Name, func() *envelope { return &envelope{typ: keyless(written.New()), body: written.New()} }, w)
	if err != nil {
		return errors.Join(err, e.reader.Close())
	}
	return nil
}

// take waits for a request or a reply.
func (e *endpoints) take(ctx context.Context, into *envelope) (dds.SampleInfo, error) {
	into.newBody = e.newBody
	return e.reader.Take(ctx, into)
}

// checkType refuses a dynamic value of another type. A raw one need not have any.
func (e *endpoints) checkType(m cdr.Message) error {
	if name := m.CDRType().Name; name != e.writtenType && name != "" {
		return fmt.Errorf("%w: it is %s, not %s", cdr.ErrValue, name, e.writtenType)
	}
	return nil
}

// keyless keeps a type's key from making an instance of each call.
func keyless(m cdr.Message) *cdr.Type {
	t := *m.CDRType()
	t.Keyed = false
	return &t
}

// closeWriter does not report what peers that have gone never got, since the calls have told of that.
func (e *endpoints) closeWriter() error {
	err := e.writer.Close()
	if errors.Is(err, dds.ErrUndelivered) {
		return nil
	}
	return err
}

// Endpoints returns the GUIDs of the writer and the reader.
func (e *endpoints) Endpoints() (writer, reader dds.GUID) { return e.writer.GUID(), e.reader.GUID() }
