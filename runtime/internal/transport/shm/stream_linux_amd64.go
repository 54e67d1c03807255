//go:build !zdds_portable

package shm

import "unsafe"

// stream is like copy, for a dst that is long enough, but writes past the cache.
func stream(dst, src []byte) {
	lead := min(int(-uintptr(unsafe.Pointer(unsafe.SliceData(dst)))%cacheLine), len(src))
	end := lead + (len(src)-lead)&^(cacheLine-1)
	copy(dst, src[:lead])
	if end > lead {
		streamLines(dst[lead:end], src[lead:end])
	}
	copy(dst[end:], src[end:])
}

// streamLines copies whole cache lines to an aligned dst with SSE2's non-temporal stores,
// which Go has no other way to ask for, and then orders them before later stores.
//
//go:noescape
func streamLines(dst, src []byte)
