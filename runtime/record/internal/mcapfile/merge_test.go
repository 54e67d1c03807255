package mcapfile

import (
	"slices"
	"testing"
)

// Writers that leave one after another end a file with chunks that have only events, and so no times.
// If that brought the file forward, a large one would be replayed ahead of the files before it.
func TestChunksOfEventsDoNotBringTheirFileForward(t *testing.T) {
	got := plan([]Part{
		{Chunks: []Chunk{{Start: 10, End: 19}, {Start: 20, End: 29}}},
		{Chunks: []Chunk{{Start: 30, End: 39}, {}, {}, {Start: 50, End: 59}, {}, {}}},
	})
	want := []step{{0, 0, 10}, {0, 1, 20}, {1, 0, 30}, {1, 1, 39}, {1, 2, 39}, {1, 3, 50}, {1, 4, 59}, {1, 5, 59}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A reader that is behind puts older samples in the next file. The last chunk before them may have its events.
func TestASeriesIsLoadedInTheOrderOfItsFiles(t *testing.T) {
	got := plan([]Part{
		{Chunks: []Chunk{{Start: 10, End: 19}, {Start: 25, End: 29}}},
		{Chunks: []Chunk{{}, {Start: 21, End: 39}}, Continues: true},
		{Chunks: []Chunk{{Start: 15, End: 16}}},
	})
	want := []step{{0, 0, 10}, {2, 0, 15}, {0, 1, 21}, {1, 0, 21}, {1, 1, 21}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
