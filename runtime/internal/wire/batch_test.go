package wire

import (
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func readBatch(s *Submessage) (changes []string, err error) {
	var b DataBatch
	err = b.Parse(s, 5)
	for c := new(Data); err == nil && b.More(); {
		err = b.Next(c)
		changes = append(changes, fmt.Sprintf("%d at %d: %x %v %d", c.Seq, c.Timestamp, c.Payload, c.KeyOnly, c.Status))
	}
	return changes, err
}

// The interop tests have tshark dissect the same batch.
func TestDataBatch(t *testing.T) {
	text, err := os.ReadFile("testdata/batch.hex")
	if err != nil {
		t.Fatal(err)
	}
	var s Submessage
	b, _ := hex.DecodeString(strings.Join(strings.Fields(string(text)), ""))
	if _, err := s.Parse(b); err != nil {
		t.Fatal(err)
	}
	want := []string{"10 at 5: 00010000a1a2a3a4 false 0", "11 at 2000000000: 00010000b1b2b3b4b5b6b7b8 false 0", "14 at 2000000000: 00010000c1c2c3c4 true 1"}
	if got, err := readBatch(&s); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for len(s.Body) > 0 {
		s.Body = s.Body[:len(s.Body)-1]
		if _, err := readBatch(&s); err == nil {
			t.Errorf("its first %d bytes pass", len(s.Body))
		}
	}
}

func TestGapFromZero(t *testing.T) {
	var g Gap
	body := make([]byte, 28)
	body[23] = 3
	if err := g.Parse(&Submessage{Kind: KindGap, Body: body}); err != nil || g.Start != 1 || g.List.Base != 3 {
		t.Errorf("got %+v, %v", g, err)
	}
}
