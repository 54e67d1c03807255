package similar

import (
	"fmt"
	"slices"
	"testing"
)

func TestLike(t *testing.T) {
	want := []string{"Read_ings", "raedings", "readigns", "readings/raw", "rt/readings"}
	names := append([]string{"readings", "odometry", "re"}, want...)
	for i := range 5000 {
		names = append(names, fmt.Sprint("robot", i, "/pose"), fmt.Sprint("rt/arm", i, "/settings"))
	}
	if got := NewNames(names).Like("readings"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASmallSetIsSearchedWhole(t *testing.T) {
	if got := NewNames([]string{"a", "rq/addRequest", "z"}).Like("add"); !slices.Equal(got, []string{"rq/addRequest"}) {
		t.Errorf("got %q", got)
	}
}
