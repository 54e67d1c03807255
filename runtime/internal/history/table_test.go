package history

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

func TestTableAgreesWithAMap(t *testing.T) {
	const keys = 5000
	var got table[Written, *Written]
	want, random := make(map[uint32]*Written), rand.New(rand.NewPCG(1, 2))
	for _, fullness := range []float64{0.002, 0.9, 0.5, 0} {
		for range 15 * keys {
			n := random.Uint32N(keys)
			key := binary.BigEndian.AppendUint32(nil, n)
			if got.get(key) != want[n] {
				t.Fatalf("key %d: got %v, want %v", n, got.get(key), want[n])
			}
			if present := random.Float64() < fullness; present && want[n] == nil {
				want[n] = &Written{Key: key}
				got.add(want[n])
			} else if !present && want[n] != nil {
				got.remove(want[n])
				delete(want, n)
			}
		}
		if len(got.all()) != len(want) || got.count != len(want) {
			t.Fatalf("the table counts %d and lists %d, want %d", got.count, len(got.all()), len(want))
		}
	}
	if len(got.slots) >= 4096 {
		t.Errorf("an empty table has %d slots", len(got.slots))
	}
}
