package engine

import (
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A writer's history holds each change in one form. Readers that need another, such as XCDR1 or an
// announcement that suits their vendor, are sent a variant, which is made once for all of them.

const dropUnconvertible drops.Cause = "unconvertible"

// Converter rewrites a writer's payloads for some of its readers. It must be comparable, and a
// writer can have only a few. It is called under the writer's lock.
type Converter interface {
	// Convert appends a change's payload in its new form to dst. If it appends nothing, those readers are not sent the change.
	Convert(dst []byte, c *history.Change, of *WriterConfig) ([]byte, error)
}

// form is a converter that a writer has used.
type form struct {
	rtps.Form
	converter Converter
}

// forms is a writer's.
type forms struct {
	all []*form
	// inUse are those of the matched readers.
	inUse []*form
}

// Form returns what [rtps.Encoding] needs for a reader whose payloads go through a converter.
func (w *Writer) Form(converter Converter) *rtps.Form {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range w.forms.all {
		if f.converter == converter {
			return &f.Form
		}
	}
	f := &form{converter: converter}
	f.ID = uint8(len(w.forms.all))
	f.Convert = func(c *history.Change) *buffer.Buffer {
		return w.variant(len(c.Payload.Bytes), func(dst []byte) ([]byte, error) { return converter.Convert(dst, c, &w.config) })
	}
	w.forms.all = append(w.forms.all, f)
	return &f.Form
}

// noteFormsInUse is called when the writer's readers have changed.
func (w *Writer) noteFormsInUse() {
	if len(w.forms.all) == 0 {
		return
	}
	w.forms.inUse = w.forms.inUse[:0]
	for r := range w.machine.Readers() {
		if r.Form != nil && !slices.Contains(w.forms.inUse, w.forms.all[r.Form.ID]) {
			w.forms.inUse = append(w.forms.inUse, w.forms.all[r.Form.ID])
		}
	}
}

// addVariants encodes a new value for the readers that are matched, which spares decoding it again.
func (w *Writer) addVariants(payload *buffer.Buffer, value cdr.Message) {
	for _, f := range w.forms.inUse {
		format := f.converter.(Transcoding).Format // a writer of values has no other kind
		payload.AddVariant(f.ID, w.variant(format.Size(value), func(dst []byte) ([]byte, error) { return format.Append(dst, value) }))
	}
}

// variant returns a buffer with what fill appends, in about size bytes. It reports a failure, and the buffer is then empty.
func (w *Writer) variant(size int, fill func(dst []byte) ([]byte, error)) *buffer.Buffer {
	b := buffer.Get(min(size, w.maxSampleSize))
	err := fillSafely(b, fill)
	if err == nil && len(b.Bytes) > w.maxSampleSize {
		err = fmt.Errorf("%w: %d bytes, and the limit is %d (Config.Limits.SampleSize)", ErrTooLarge, len(b.Bytes), w.maxSampleSize)
	}
	if err == nil {
		return b
	}
	b.Bytes = b.Bytes[:0]
	first := w.Drops.Add(dropUnconvertible, 1)
	if first && w.config.Monitor != nil {
		w.config.Monitor.FirstDrop(w.GUID(), dropUnconvertible, fmt.Errorf("in the encoding or layout that some readers need: %w", err))
	}
	return b
}

func fillSafely(b *buffer.Buffer, fill func(dst []byte) ([]byte, error)) (err error) {
	returned := false
	defer recoverCodec(&returned, &err)
	b.Bytes, err = fill(b.Bytes[:0])
	returned = true
	return err
}

// Transcoding is the Converter of a writer that has a type: its readers take values in Format, and keys in Keys.
type Transcoding struct {
	Format cdr.Format
	Keys   cdr.KeyLayout
}

// Convert serves keys, and values from before a reader matched, which it decodes again.
func (t Transcoding) Convert(dst []byte, c *history.Change, w *WriterConfig) ([]byte, error) {
	if c.Status != 0 {
		if err := cdr.UnmarshalKey(c.Instance.Key, w.Scratch); err != nil {
			return dst, err
		}
		return t.Format.AppendKeyPayload(dst, w.Scratch, t.Keys)
	}
	if err := w.Format.Dialect.Unmarshal(c.Payload.Bytes, w.Scratch); err != nil {
		return dst, err
	}
	return t.Format.Append(dst, w.Scratch)
}
