package engine

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/filter"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// contentFilter is a reader's own, which it applies whether or not its writers do.
type contentFilter struct {
	*filter.Filter
	sample   filter.Sample
	complete []byte // scratch
}

// SetContentFilter applies a filter, or nil, to what arrives from now on.
func (r *Reader) SetContentFilter(f *filter.Filter) {
	r.change(func(clock.Time) {
		r.content = nil
		if f != nil {
			r.content = &contentFilter{Filter: f}
		}
		r.history.SetFiltered(f != nil || r.config.Filter != nil)
	})
}

// passesContentFilter lets a value through that cannot be decoded, so that its loss is reported.
func (m *matchedWriter) passesContentFilter(c *candidate) bool {
	f := m.reader.content
	f.sample.Reset(c.Payload, m.source.Dialect)
	if passes, ok := f.Passes(&f.sample); ok {
		return passes
	}
	if m.complete(c.Payload) != nil {
		return true
	}
	f.sample.Reset(f.complete, cdr.Standard)
	passes, _ := f.Passes(&f.sample)
	return passes
}

// complete encodes a value again, with the defaults of the members that its writer's type lacks.
func (m *matchedWriter) complete(payload []byte) (err error) {
	f, value, returned := m.reader.content, m.reader.config.Scratch, false
	defer recoverCodec(&returned, &err)
	err = m.source.Dialect.Unmarshal(payload, value)
	if err == nil {
		f.complete, err = cdr.Format{Encoding: value.CDRType().Encoding}.Append(f.complete[:0], value)
	}
	returned = true
	return err
}

// judgedChange is the change that a writer's filters last looked at.
type judgedChange struct {
	seq    wire.SequenceNumber
	sample filter.Sample
}

// readerFilter is a matched reader's filter, as its writer applies it.
type readerFilter struct {
	filter  *filter.Filter
	writer  *Writer
	foreign bool
}

// Filter returns what [rtps.RemoteReader] needs for a reader's filter. foreign says that the
// reader's vendor or type is not the writer's, so that it may see a sample otherwise.
func (w *Writer) Filter(f *filter.Filter, foreign bool) rtps.Filter {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.judged == nil {
		w.judged = new(judgedChange)
	}
	return &readerFilter{f, w, foreign}
}

func (f *readerFilter) Passes(c *history.Change) bool {
	j := f.writer.judged
	if j.seq != c.Seq {
		j.seq = c.Seq
		j.sample.Reset(c.Payload.Bytes, f.writer.config.Format.Dialect)
	}
	return f.filter.MayPass(&j.sample, f.foreign)
}
