// Package cdr holds the encoding rules of DDS-XTypes 1.3: XCDR1, XCDR2, keys and
// key hashes, and the JSON form of the same values.
//
// # For programs
//
// Writers and readers encode for you. To do it yourself, pass a pointer to a type
// from zddsgen, or a dynamic value, which is a [Message]:
//
//	payload, err := cdr.Marshal(&v, cdr.XCDR2) // with its header and padding
//	err = cdr.Unmarshal(payload, &v)           // any encoding and byte order
//	hash, err := cdr.KeyHash(&v)
//	text, err := cdr.AppendJSON(buffer, &v)
//	err = cdr.UnmarshalJSON(text, &v)
//
// [Marshal] and [Unmarshal] fail with [ErrValue] or [ErrMalformed], and [UnmarshalJSON] with a
// [JSONError]. [JSONMessage] describes the JSON form. [Format] encodes without allocating,
// [Dialect] chooses another vendor's layout, and [AppendKey] and [UnmarshalKey] handle a key alone.
//
// # For generated code
//
// All the rest is exported only because generated code, which lies in your packages,
// package dynamic and the runtime are built from it. A program has no use for:
//
//   - [Encoder] and [Decoder], the functions that take one, and their state:
//     [Attempt], [Block], [Frame], [Mark], [Members] and [Mode];
//   - [JSONReader] and [JSONWriter];
//   - the descriptions [Type], [Framing], [LengthCode], [Literals] and [Flag];
//   - what limits and loans are made of: [Format.AppendWithin], [Format.AppendAround],
//     [Dialect.UnmarshalInPlace] and [Numbers];
//   - helpers such as [EachEntry], [EqualFloat], [OrZero] and [TrimWide].
package cdr
