package shm

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestStreamCopiesAtEveryAlignment(t *testing.T) {
	src := make([]byte, 300)
	_, _ = rand.NewChaCha8([32]byte{}).Read(src)
	for offset := range cacheLine + 1 {
		for length := range len(src) {
			got, want := make([]byte, 512), make([]byte, 512)
			stream(got[offset:], src[:length])
			copy(want[offset:], src[:length])
			if !bytes.Equal(got, want) {
				t.Fatalf("%d bytes at offset %d were not copied as such", length, offset)
			}
		}
	}
}
