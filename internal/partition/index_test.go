package partition

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/internal/fnmatch"
)

// shareByTrying is the rule as DDS states it.
func shareByTrying(a, b []string) bool {
	fits := func(pattern, name string) bool {
		return isName(name) && (pattern == name || isPattern(pattern) && fnmatch.Match(pattern, name))
	}
	return slices.ContainsFunc(orDefault(a), func(p string) bool {
		return slices.ContainsFunc(orDefault(b), func(q string) bool { return fits(p, q) || fits(q, p) })
	})
}

func TestIndexAgreesWithTryingEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "/", "é", "*", "?", "[ab]", `\a`, strings.Repeat("x", maxPrefix-1)}
	invent := func() []string {
		partitions := make([]string, random.IntN(3))
		for i := range partitions {
			for range random.IntN(4) {
				partitions[i] += pieces[random.IntN(len(pieces))]
			}
		}
		return partitions
	}
	var index Index[int]
	members := make(map[int][]string)
	for range 500 {
		member := random.IntN(50)
		index.Remove(members[member], member)
		members[member] = invent()
		index.Add(members[member], member)

		asked, want := invent(), make(map[int]bool)
		for member, partitions := range members {
			if shareByTrying(asked, partitions) {
				want[member] = true
			}
		}
		if got := index.Sharing(asked); !maps.Equal(got, want) {
			t.Fatalf("%q among %v: got %v, want %v", asked, members, got, want)
		}
	}
	for member, partitions := range members {
		index.Remove(partitions, member)
	}
	if left := len(index.names) + len(index.patterns); left != 0 {
		t.Errorf("%d groups are left", left)
	}
}
