package rtps

import "github.com/zdds-go/zdds/runtime/internal/wire"

// Solicit sends one reader a heartbeat that it must answer (8.4.2.3), though it may lack nothing.
// It is not repeated, and silence after it is not held against the reader.
func (w *Writer) Solicit(out *Outbox, reader wire.GUID) {
	r := w.byGUID[reader]
	if r == nil {
		return
	}
	h := w.nextHeartbeat(r)
	out.address(&r.Route, r.GUID.Prefix)
	out.reserve(wire.HeartbeatSize)
	out.buf = h.Append(out.buf)
	out.Flush()
}
