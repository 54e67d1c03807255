package store_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/store"
)

var rounds = flag.Int("rounds", 8, "how often TestKill kills the writer")

// victims are the topics of the program that is killed.
var victims = map[string]qos.Writer{
	"All":  {Durability: qos.Persistent, History: qos.KeepAll, Limits: qos.Limits{Samples: qos.Unlimited, Bytes: qos.Unlimited}},
	"Last": lastOfEach,
}

// onLoopback keeps the participants that share a store's path apart from all others.
func onLoopback(path string) dds.Config {
	return dds.Config{Domain: 93, DomainTag: path, Discovery: dds.DiscoverLocalhost, Logger: slog.New(slog.DiscardHandler)}
}

func TestMain(m *testing.M) {
	if path := os.Getenv("STORE_TEST_PATH"); path != "" {
		writeUntilKilled(path, kit.Must(strconv.Atoi(os.Getenv("STORE_TEST_ROUND"))))
	}
	os.Exit(m.Run())
}

// writeUntilKilled prints each sample for which Write has returned. Only some rounds wait for the readers first.
func writeUntilKilled(path string, round int) {
	config := onLoopback(path)
	config.Store = kit.Must(store.Open(path))
	p := kit.Must(dds.NewParticipant(config))
	ctx := context.Background()
	for topic, q := range victims {
		w := kit.Must(kit.NewReadingWriter(p, topic, q))
		if round%4 == 0 {
			kit.Must(0, w.WaitMatched(ctx, 1))
		}
		for sensor := range uint32(3) {
			go func() {
				for n := range uint32(1 << 16) {
					v := kit.Reading{Sensor: sensor, Seq: uint32(round)<<16 | n}
					kit.Must(0, w.Write(ctx, &v))
					fmt.Println(topic, v.Sensor, v.Seq)
				}
			}()
		}
	}
	fmt.Println("ready")
	time.Sleep(time.Minute)
	os.Exit(1)
}

type written struct {
	topic       string
	sensor, seq uint32
}

// tally is what some readers have had.
type tally struct {
	mu     sync.Mutex
	got    map[written]bool
	latest map[written]uint32 // by topic and sensor
}

func newTally(t *testing.T, p *dds.Participant, topics ...string) *tally {
	all := &tally{got: map[written]bool{}, latest: map[written]uint32{}}
	for _, topic := range topics {
		kit.Must(kit.NewReadingReader(p, topic, durable)).OnSample(func(v *kit.Reading, info dds.SampleInfo) {
			all.mu.Lock()
			defer all.mu.Unlock()
			if !info.Valid {
				return
			}
			instance := written{topic: topic, sensor: v.Sensor}
			if latest, any := all.latest[instance]; any && v.Seq <= latest {
				t.Errorf("%s: sensor %d has %#x after %#x", topic, v.Sensor, v.Seq, latest)
			}
			all.got[written{topic, v.Sensor, v.Seq}], all.latest[instance] = true, v.Seq
		})
	}
	return all
}

// awaits requires all of some samples.
func (all *tally) awaits(t *testing.T, samples []written) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for len(samples) > 0 {
		all.mu.Lock()
		for len(samples) > 0 && all.got[samples[0]] {
			samples = samples[1:]
		}
		all.mu.Unlock()
		if len(samples) > 0 && time.Now().After(deadline) {
			t.Fatalf("%+v was written, and never came", samples[0])
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestKill(t *testing.T) {
	path := filepath.Join(t.TempDir(), "zdds.db")
	live := newTally(t, kit.Join(t, onLoopback(path)), "All", "Last")
	random := rand.New(rand.NewPCG(3, 4))
	var returned, ofAll []written
	for round := range *rounds {
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), "STORE_TEST_PATH="+path, fmt.Sprint("STORE_TEST_ROUND=", round))
		child.Stderr = t.Output()
		lines := bufio.NewScanner(kit.Must(child.StdoutPipe()))
		kit.Check(t, child.Start())
		delay := time.Duration(random.IntN(60_000)) * time.Microsecond
		kill := func() { time.AfterFunc(delay, func() { _ = child.Process.Kill() }) }
		if round%4 == 3 {
			kill() // perhaps while it starts
		}
		for lines.Scan() {
			var w written
			if _, err := fmt.Sscan(lines.Text(), &w.topic, &w.sensor, &w.seq); err != nil {
				kill()
				continue
			}
			returned = append(returned, w)
			if w.topic == "All" {
				ofAll = append(ofAll, w)
			}
		}
		if err := child.Wait(); child.ProcessState.ExitCode() == 2 {
			t.Fatalf("round %d: the writer failed: %v", round, err)
		}
	}

	config, s := onLoopback(path), kit.Must(store.Open(path))
	t.Cleanup(func() { kit.Check(t, s.Close()) })
	config.Store = s
	p := kit.Join(t, config)
	for topic, q := range victims {
		kit.Must(kit.NewReadingWriter(p, topic, q))
	}
	live.awaits(t, returned)
	newTally(t, kit.Join(t, onLoopback(path)), "All").awaits(t, ofAll)
	t.Logf("%d rounds, %d writes returned", *rounds, len(returned))
}
