package engine

import "testing"

func TestPollingOnACrowdedCoreBacksOffFurtherEachTime(t *testing.T) {
	var h heat
	for i, want := range []uint16{2, 64, 2048, 8192, 8192} {
		if h.fail(5); h.skip != want {
			t.Errorf("after failure %d, %d waits go without polling, want %d", i+1, h.skip, want)
		}
	}
}
