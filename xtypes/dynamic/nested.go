package dynamic

import "github.com/zdds-go/zdds/xtypes/cdr"

// EncodeCDR writes v as part of a payload, as a generated type's method does. v must have a type.
func (v *Value) EncodeCDR(outer *cdr.Encoder) {
	e := &encoder{Encoder: *outer}
	v.typ.whole.encode(e, v.view())
	*outer = e.Encoder
}

// DecodeCDR reads v as part of a payload. v must have a type.
func (v *Value) DecodeCDR(outer *cdr.Decoder) {
	d := &decoder{Decoder: *outer, allowance: 2 * v.typ.whole.cost}
	v.typ.whole.decode(d, &v.root)
	*outer = d.Decoder
	v.valid = d.Finish() == nil
}
