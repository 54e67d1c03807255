package cdr

import "unsafe"

// This file and inplace.go hold all of the package's unsafe code. It views numbers as their
// bytes, so that a collection of them is one copy; callers swap those bytes
// wherever the payload's order is not the machine's.

// Number is a primitive whose memory is its encoding, byte order aside.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

func sizeOf[T any]() int {
	var x *T
	return int(unsafe.Sizeof(*x))
}

// numberBytes returns the memory of s.
func numberBytes[T Number](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// stringBytes returns the memory of s, which must only be read.
func stringBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// bytesString returns b as a string. Nothing may write to b again.
func bytesString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
