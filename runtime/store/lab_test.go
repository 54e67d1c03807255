package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/store"
)

var (
	lastOfEach = qos.Writer{Durability: qos.Persistent}
	keepAll    = qos.Writer{Durability: qos.Persistent, History: qos.KeepAll}
	durable    = qos.Reader{Durability: qos.TransientLocal}
)

// A lab is a network in virtual time, and the path of a store.
type lab struct {
	*testing.T
	network *ddstest.Network
	path    string
}

func inLab(t *testing.T, test func(*lab)) {
	synctest.Test(t, func(t *testing.T) {
		test(&lab{t, ddstest.NewNetwork(ddstest.Config{}), filepath.Join(t.TempDir(), "state", "zdds.db")})
	})
}

func (l *lab) check(err error) {
	l.Helper()
	kit.Check(l, err)
}

func (l *lab) fails(err, want error, text string) {
	l.Helper()
	if err == nil || want != nil && !errors.Is(err, want) || !strings.Contains(err.Error(), text) {
		l.Errorf("want %v with %q, got %v", want, text, err)
	}
}

// copy returns a lab on the same network, with a copy of the store as it is now.
func (l *lab) copy() *lab {
	other := &lab{l.T, l.network, filepath.Join(l.TempDir(), "copy.db")}
	l.check(os.WriteFile(other.path, kit.Must(os.ReadFile(l.path)), 0o600))
	return other
}

// A run is one life of a program that has the store.
type run struct {
	*lab
	host        *ddstest.Host
	store       *store.Store
	participant *dds.Participant
	writer      *dds.Writer[kit.Reading]
}

func (l *lab) join() *run { return l.joinOn(l.network.Host()) }

func (l *lab) joinOn(host *ddstest.Host) *run {
	s, err := store.Open(l.path)
	l.check(err)
	l.Cleanup(func() { _ = s.Close() })
	return &run{lab: l, host: host, store: s, participant: kit.Join(l, dds.Config{Network: host, Store: s})}
}

func (l *lab) start(q qos.Writer) *run {
	l.Helper()
	return l.startOn(l.network.Host(), q)
}

func (l *lab) startOn(host *ddstest.Host, q qos.Writer) *run {
	l.Helper()
	r := l.joinOn(host)
	w, err := kit.NewReadingWriter(r.participant, "T", q)
	l.check(err)
	r.writer = w
	return r
}

func (r *run) write(sensor uint32, seqs ...uint32) {
	r.Helper()
	for _, seq := range seqs {
		r.check(r.writer.Write(r.Context(), &kit.Reading{Sensor: sensor, Seq: seq}))
	}
}

func (r *run) stop() {
	r.Helper()
	r.check(errors.Join(r.participant.Close(), r.store.Close()))
}

// crash ends the run with no goodbye to peers, and no last commit.
func (r *run) crash() {
	r.host.Kill()
	r.check(r.store.Close())
	_ = r.participant.Close() // it reports both
}

type reader struct {
	*dds.Reader[kit.Reading]
	*testing.T
	host *ddstest.Host
}

func (l *lab) reader(q qos.Reader) reader {
	host := l.network.Host()
	return reader{kit.Must(kit.NewReadingReader(kit.Join(l, dds.Config{Network: host}), "T", q)), l.T, host}
}

// gets requires what the reader takes within a second: values as sensor:seq, and notices as sensor:state.
func (r reader) gets(want string) {
	r.Helper()
	r.takes(want, true)
}

// getsValues is like gets, and passes over notices.
func (r reader) getsValues(want string) {
	r.Helper()
	r.takes(want, false)
}

func (r reader) takes(want string, notices bool) {
	r.Helper()
	time.Sleep(time.Second)
	var got []string
	var v kit.Reading
	for {
		info, ok := r.TryTake(&v)
		if !ok {
			break
		}
		if info.Valid {
			got = append(got, fmt.Sprint(v.Sensor, ":", v.Seq))
		} else if notices {
			got = append(got, fmt.Sprint(v.Sensor, ":", info.State))
		}
	}
	if text := strings.Join(got, " "); text != want {
		r.Errorf("got %q, want %q", text, want)
	}
}

func (r reader) lost(want int64) {
	r.Helper()
	if got := r.Status().SamplesLost; got != want {
		r.Errorf("%d samples are reported as lost, want %d", got, want)
	}
}
