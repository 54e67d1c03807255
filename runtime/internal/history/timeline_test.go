package history

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

func TestTimelineAgreesWithATableOfDeadlines(t *testing.T) {
	const period = 500
	var (
		random = rand.New(rand.NewPCG(1, 2))
		line   = timeline[int]{period: period}
		places [200]*moment[int]
		due    = map[int]clock.Time{}
	)
	for now := clock.Time(1); now < 20_000; now++ {
		if i := random.IntN(len(places)); random.IntN(300) == 0 {
			places[i].leave()
			delete(due, i)
		} else if now%4000 < 3000 {
			line.touch(&places[i], i, now)
			due[i] = now + period
		}
		want, got := map[int]bool{}, map[int]bool{}
		for i, at := range due {
			if at <= now {
				want[i], due[i] = true, now+period
			}
		}
		line.restartDue(now, func(i int) { got[i] = true })
		if !maps.Equal(got, want) {
			t.Fatalf("at %d, %v missed their deadlines, want %v", now, got, want)
		}
	}
}
