package engine

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// DisposeAll disposes and unregisters every instance, as deleting a writer does unless its
// QoS says otherwise, and reports whether there was any to tell of.
func (w *Writer) DisposeAll() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed || w.config.QoS.NoAutoDispose || w.machine.ReaderCount() == 0 {
		return false
	}
	now, last := w.engine.Now(), w.history.Last()
	for i := range w.history.Instances() {
		if i.Status() != 0 {
			continue
		}
		err := w.unregister(i, now)
		if err != nil && w.Drops.Add(DropUndecodable, 1) {
			w.config.Monitor.FirstDrop(w.GUID(), DropUndecodable, err)
		}
	}
	w.transmit(now)
	return w.history.Last() != last
}

func (w *Writer) unregister(i *history.Written, now clock.Time) (err error) {
	returned := false
	defer recoverCodec(&returned, &err)
	o := Outgoing{Message: w.config.Scratch, Attributes: wire.Attributes{Status: wire.Unregistered}}
	if o.Message != nil {
		err = cdr.UnmarshalKey(i.Key, o.Message)
	}
	if err == nil {
		_, err = w.add(i, &o, w.history.Buffers.Get(0), now)
	}
	returned = true
	return err
}
