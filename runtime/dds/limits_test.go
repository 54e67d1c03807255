package dds_test

import (
	"testing"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestUserDataThatNoDatagramHoldsIsRefused(t *testing.T) {
	inLab(t, func(l *lab) {
		p, other := l.join(dds.Config{UserData: make([]byte, 60_000)}), l.join(dds.Config{})
		l.settle()
		seen, _ := other.LookupParticipant(p.GUID())
		equal(l, len(seen.UserData), 60_000)
		l.fails(p.SetUserData(make([]byte, 65_400)), nil, "too large", "UserData")
		_, err := dds.NewParticipant(dds.Config{Network: l.net.Host(), UserData: make([]byte, 65_400)})
		l.fails(err, nil, "too large", "UserData")
	})
}

func TestFarSequenceNumbersTakeBoundedMemory(t *testing.T) {
	const writers, far = 200, 60_000
	for name, submessage := range map[string]func(wire.Endpoints) []byte{
		"gap": func(e wire.Endpoints) []byte {
			return (&wire.Gap{Endpoints: e, Start: far, List: wire.SequenceNumberSet{Base: far + 1}}).Append(nil)
		},
		"data": func(e wire.Endpoints) []byte {
			return (&wire.Data{Endpoints: e, Seq: far, Payload: []byte{0, 1, 0, 0}}).Append(nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				p, r := l.join(dds.Config{}), l.reader(qos.Reader{})
				var all []readingWriter
				for range writers {
					all = append(all, kit.Must(kit.NewReadingWriter(p, "readings", qos.Writer{})))
				}
				l.settle()
				before := liveHeap()
				for _, w := range all {
					l.forge(w, r, submessage(wire.Endpoints{Writer: w.GUID().Entity}))
				}
				if grown := liveHeap() - before; grown > 10<<20 {
					l.Errorf("%d short packets took %d bytes", writers, grown)
				}
				l.write(all[writers-1], 1, 1)
				l.takes(r, "1:1")
			})
		})
	}
}
