package engine

import (
	"slices"
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestASubmessageFindsItsReaderInWhateverOrderReadersMatched(t *testing.T) {
	p := &Peer{engine: new(Engine), matches: map[wire.EntityID][]*matchedWriter{}}
	concerned := func(reader wire.EntityID) (ids []wire.EntityID) {
		for _, m := range addressed(p.matchesOf(0), reader) {
			ids = append(ids, m.readerID)
		}
		return ids
	}
	var matched []wire.EntityID
	for _, id := range []wire.EntityID{0x507, 0x107, 0x907, 0x304} {
		if got := concerned(id); got != nil {
			t.Errorf("before %v has matched, its submessage goes to %v", id, got)
		}
		p.attach(&matchedWriter{WriterProxy: new(rtps.WriterProxy), readerID: id})
		matched = append(matched, id)
		for _, reader := range matched {
			if got := concerned(reader); !slices.Equal(got, []wire.EntityID{reader}) {
				t.Errorf("a submessage for %v goes to %v", reader, got)
			}
		}
		if got := concerned(wire.EntityUnknown); len(got) != len(matched) {
			t.Errorf("a submessage for all of %v goes to %v", matched, got)
		}
	}
}
