package cdr

// Skip aligns, and steps over n bytes of values that are not wanted. A call is
// much less code than reading them would be.
//
//go:noinline
func (d *Decoder) Skip(align, n int) {
	if d.Has(align, n) {
		d.pos += n
	}
}
