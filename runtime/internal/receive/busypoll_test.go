package receive

import "testing"

func TestPollingOnAContendedCoreBacksOffFurtherEachTime(t *testing.T) {
	var b BusyPoll
	for i, want := range []uint16{2, 64, 2048, 8192, 8192} {
		b.fail(contentionPenalty)
		if b.skip != want {
			t.Errorf("after failure %d, %d waits go without polling, want %d", i+1, b.skip, want)
		}
	}
}
