package buffer

// AddVariant gives b the same payload in another form, which is recycled when b is.
func (b *Buffer) AddVariant(form uint8, v *Buffer) {
	v.form, v.variant = form, b.variant
	b.variant = v
}

// Variant returns what AddVariant was given for a form, or nil.
func (b *Buffer) Variant(form uint8) *Buffer {
	v := b.variant
	for v != nil && v.form != form {
		v = v.variant
	}
	return v
}
