package dynamic

import "github.com/zdds-go/zdds/xtypes/cdr"

// EncodeCDR writes v as part of a payload, as a generated type's method does. It is for a
// [cdr.Message] that holds a Value; to encode v alone, use [cdr.Marshal]. v must have a type.
func (v *Value) EncodeCDR(outer *cdr.Encoder) {
	e := &encoder{Encoder: *outer}
	v.typ.whole.encode(e, v.view())
	*outer = e.Encoder
}

// DecodeCDR is the reverse of [Value.EncodeCDR].
func (v *Value) DecodeCDR(outer *cdr.Decoder) {
	d := &decoder{Decoder: *outer, allowance: v.typ.allowance()}
	v.typ.whole.decode(d, &v.root)
	*outer = d.Decoder
	v.valid = d.Finish() == nil
}
