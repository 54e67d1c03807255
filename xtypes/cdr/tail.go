package cdr

// FinishTail is [Decoder.Finish] for a type that may have an [Type.OptionalTail].
// If the payload lacks just that, it decodes v again with zeros in its place.
func (d *Decoder) FinishTail(v Message, m Mode) error {
	endsEarly := d.broken && d.err == nil
	if !endsEarly || d.typ.OptionalTail == 0 || m.tailAdded || d.end < headerSize || d.end%4 != 0 {
		return d.Finish()
	}
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = append((*buffer)[:0], d.buf[:d.end]...)
	for range d.typ.OptionalTail {
		*buffer = append(*buffer, 0)
	}
	(*buffer)[3] &^= maxPadding
	m.tailAdded = true
	return v.UnmarshalCDR(*buffer, m)
}
