package mcapfile

import (
	"cmp"
	"container/heap"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"
)

// maxOverlap bounds the bytes of chunks that are held to put their entries in order.
const maxOverlap = 256 << 20

// A Part is a file, and the chunks that are wanted of it, in the order of the file.
type Part struct {
	Path   string
	Chunks []Chunk
	// Continues says that its recorder went on in it from the part before.
	Continues bool
}

// A step is the loading of one chunk.
type step struct {
	part, position int
	// earliest is the first time in this chunk or any later one of its series of files.
	earliest uint64
}

// plan orders the chunks so that each series of files is read from its start to its end. An event's time
// is not in its chunk's span, so only that keeps it ahead of its channel's later messages.
func plan(parts []Part) (steps []step) {
	var series []step
	var latest uint64 // stands for the time of a chunk that has only events
	for p, part := range parts {
		for i, c := range part.Chunks {
			start := latest
			if c.End != 0 {
				start, latest = c.Start, c.End
			}
			series = append(series, step{p, i, start})
		}
		if p+1 < len(parts) && parts[p+1].Continues {
			continue
		}
		for i := len(series) - 1; i > 0; i-- {
			series[i-1].earliest = min(series[i-1].earliest, series[i].earliest)
		}
		steps, series, latest = append(steps, series...), nil, 0
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Or(cmp.Compare(a.earliest, b.earliest), a.compare(b)) })
	return steps
}

func (s step) compare(t step) int {
	return cmp.Or(cmp.Compare(s.part, t.part), cmp.Compare(s.position, t.position))
}

// A cursor is a chunk whose entries are being handed out.
type cursor struct {
	step
	buffer
	next int
	err  error
}

func (c *cursor) size() int { return len(c.stored) + len(c.expanded) }

// A Located entry is valid until the next is asked for.
type Located struct {
	*Entry
	Part int
}

// Merge yields the entries of some files in order of log time, and then any error.
// It reads ahead, so that the end of a chunk is no pause.
func Merge(parts []Part) iter.Seq2[Located, error] {
	return func(yield func(Located, error) bool) {
		steps := plan(parts)
		loaded, spare, stop := make(chan *cursor, 1), make(chan *cursor, 4), make(chan struct{})
		go readAhead(parts, steps, loaded, spare, stop)
		defer func() {
			close(stop)
			for range loaded { // until the file is closed
			}
		}()
		var open cursors
		held := 0
		// drain yields the entries up to a time.
		drain := func(until uint64) bool {
			for len(open) > 0 && (open.time(0) <= until || held > maxOverlap && len(open) > 1) {
				c := open[0]
				if !yield(Located{&c.entries[c.next], c.part}, nil) {
					return false
				}
				c.next++
				if c.next < len(c.entries) {
					heap.Fix(&open, 0)
					continue
				}
				heap.Pop(&open)
				held -= c.size()
				select {
				case spare <- c:
				default:
				}
			}
			return true
		}
		for _, s := range steps {
			if !drain(s.earliest) {
				return
			}
			c := <-loaded
			if c.err != nil {
				if drain(math.MaxUint64) {
					yield(Located{}, fmt.Errorf("%s: %w", parts[c.part].Path, c.err))
				}
				return
			}
			if len(c.entries) > 0 {
				held += c.size()
				heap.Push(&open, c)
			}
		}
		drain(math.MaxUint64)
	}
}

func readAhead(parts []Part, steps []step, loaded chan<- *cursor, spare <-chan *cursor, stop <-chan struct{}) {
	defer close(loaded)
	var chunks loader
	var file *os.File
	defer func() { _ = file.Close() }() // it was only read, and may be nil
	for _, s := range steps {
		var c *cursor
		select {
		case c = <-spare:
		default:
			c = new(cursor)
		}
		c.step, c.next = s, 0
		if part := &parts[s.part]; file == nil || file.Name() != part.Path {
			_ = file.Close()
			file, c.err = os.Open(part.Path)
		}
		if c.err == nil {
			c.err = chunks.load(file, &parts[s.part].Chunks[s.position], &c.buffer)
		}
		select {
		case loaded <- c:
		case <-stop:
			return
		}
	}
}

// cursors is a heap, by the time of the next entry.
type cursors []*cursor

func (h cursors) time(i int) uint64 { return h[i].entries[h[i].next].LogTime }
func (h cursors) Len() int          { return len(h) }
func (h cursors) Swap(i, j int)     { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)       { *h = append(*h, c.(*cursor)) }

func (h cursors) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h.time(i), h.time(j)), h[i].compare(h[j].step)) < 0
}

func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
