// Package roundtrip checks the properties that every generated type must have.
package roundtrip

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

// New returns a zero value of m's type.
func New(m cdr.Message) cdr.Message {
	return reflect.New(reflect.TypeOf(m).Elem()).Interface().(cdr.Message)
}

// Equal calls the Equal method of a generated type.
func Equal(a, b cdr.Message) bool {
	return method(a, "Equal").Call([]reflect.Value{reflect.ValueOf(b)})[0].Bool()
}

// Clone calls the Clone method of a generated type.
func Clone(m cdr.Message) cdr.Message {
	c := New(m)
	reflect.ValueOf(c).Elem().Set(method(m, "Clone").Call(nil)[0])
	return c
}

func method(m cdr.Message, name string) reflect.Value { return reflect.ValueOf(m).MethodByName(name) }

// Formats returns both encodings in every dialect and byte order.
func Formats() []cdr.Format {
	var formats []cdr.Format
	for _, e := range []cdr.Encoding{cdr.XCDR1, cdr.XCDR2} {
		for _, d := range []cdr.Dialect{cdr.Standard, cdr.FastDDS2, cdr.FastDDS3} {
			formats = append(formats, cdr.Format{Encoding: e, Dialect: d}, cdr.Format{Encoding: e, Dialect: d, BigEndian: true})
		}
	}
	return formats
}

// Check takes the value with the given JSON form through every format, into a
// fresh destination and into used, which is of the same type and may hold anything.
func Check(used cdr.Message, doc []byte) error {
	v := New(used)
	if err := json.Unmarshal(doc, v); err != nil {
		return err
	}
	// A clone must not change when the memory that it came from is overwritten.
	before, _ := json.Marshal(used)
	clone := Clone(used)
	for _, f := range Formats() {
		if err := checkFormat(v, used, f); err != nil {
			return fmt.Errorf("%+v: %w", f, err)
		}
		if err := checkKeys(v, Clone(clone), f); err != nil {
			return fmt.Errorf("%+v: %w", f, err)
		}
	}
	if after, _ := json.Marshal(clone); !bytes.Equal(before, after) {
		return fmt.Errorf("a clone of %s became %s", before, after)
	}
	return checkJSON(v, Clone(clone), doc)
}

func checkJSON(v, used cdr.Message, doc []byte) error {
	again, err := json.Marshal(v)
	if err != nil {
		return err
	}
	var want, got any
	if json.Unmarshal(doc, &want) != nil || json.Unmarshal(again, &got) != nil || !reflect.DeepEqual(got, want) {
		return fmt.Errorf("JSON came back as %s", again)
	}
	if err := json.Unmarshal(again, used); err != nil || !Equal(v, used) {
		return fmt.Errorf("its own JSON, %s, gave another value (error %w)", again, err)
	}
	return nil
}

func checkFormat(v, used cdr.Message, f cdr.Format) error {
	payload, err := f.Append(nil, v)
	if err != nil {
		return err
	}
	if size := f.Size(v); len(payload) > size || len(payload)%4 != 0 {
		return fmt.Errorf("the payload has %d bytes, and Size is %d", len(payload), size)
	}
	dirty := bytes.Repeat([]byte{0xa5}, 3+len(payload))
	if again, _ := f.Append(dirty[:3], v); !bytes.Equal(again[3:], payload) || &again[0] != &dirty[0] {
		return fmt.Errorf("a dirty buffer of just the size gave %x, not %x", again[3:], payload)
	}
	for _, dst := range []cdr.Message{New(v), used} {
		input := bytes.Clone(payload)
		if err := f.Dialect.Unmarshal(input, dst); err != nil {
			return fmt.Errorf("%x: %w", payload, err)
		}
		clear(input)
		if again, _ := f.Append(nil, dst); !Equal(v, dst) || !bytes.Equal(again, payload) {
			return fmt.Errorf("%x came back as %x", payload, again)
		}
	}
	return checkInPlace(v, payload, f)
}

// checkInPlace decodes twice into one value. The second time must not write to the first payload.
func checkInPlace(v cdr.Message, payload []byte, f cdr.Format) error {
	dst, first := New(v), bytes.Clone(payload)
	if err := f.Dialect.UnmarshalInPlace(first, dst); err != nil || !Equal(v, dst) {
		return fmt.Errorf("%x gave another value in place (error %w)", payload, err)
	}
	clear(first)
	misaligned := append([]byte{0}, payload...)[1:]
	if err := f.Dialect.UnmarshalInPlace(misaligned, dst); err != nil || !Equal(v, dst) || bytes.Count(first, []byte{0}) != len(first) {
		return fmt.Errorf("%x gave another value in place of an earlier one, or changed that one's payload (error %w)", payload, err)
	}
	return nil
}

func checkKeys(v, used cdr.Message, f cdr.Format) error {
	key, err := cdr.AppendKey(nil, v)
	if err != nil {
		return err
	}
	if v.CDRType().ShortKey && len(key) > 16 {
		return fmt.Errorf("the short key %x is too long", key)
	}
	onlyKey := New(v)
	if err := cdr.UnmarshalKey(key, onlyKey); err != nil {
		return fmt.Errorf("key %x: %w", key, err)
	}
	payload, _ := f.Append(nil, v)
	err = f.Dialect.UnmarshalKeyMembers(payload, used)
	for _, m := range []cdr.Message{onlyKey, used} {
		if again, _ := cdr.AppendKey(nil, m); err != nil || !bytes.Equal(again, key) {
			return fmt.Errorf("key %x came back as %x (error %w)", key, again, err)
		}
	}
	for _, layout := range []cdr.KeyLayout{cdr.DeclaredKeys, cdr.BareKeys} {
		dst := Clone(v)
		payload, err = f.AppendKeyPayload(nil, v, layout)
		if err == nil {
			err = f.Dialect.UnmarshalKeyPayload(payload, dst, layout)
		}
		if err != nil || !Equal(dst, onlyKey) {
			return fmt.Errorf("key payload %x gave %+v, not %+v (error %w)", payload, dst, onlyKey, err)
		}
	}
	return nil
}
