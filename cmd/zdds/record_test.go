package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestRecordInfoEchoAndReplay(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		file := filepath.Join(l.TempDir(), "run.mcap")
		recorder := l.start("record", "-o", file, "--compression", "zstd")
		w := l.writer("T\x1b", qos.Writer{Durability: qos.TransientLocal})
		volatile := l.writer("T\x1b", qos.Writer{Partitions: []string{"other"}})
		time.Sleep(time.Second)
		l.write(w, 1, 1)
		time.Sleep(2 * time.Second)
		l.write(volatile, 2, 2)
		l.check(w.Dispose(l.Context(), &perf.KeyedSeq{Keyval: 1}))
		time.Sleep(time.Millisecond)
		recorder.interrupt()
		recorder.ends(0, "has 2 samples of 1 topic", "0 missed")
		if strings.Contains(recorder.stderr.String(), "warning") {
			l.Error(recorder.stderr.String())
		}
		l.check(w.Close())
		l.check(volatile.Close())

		l.start("record", "-o", file).ends(exit.Failure, "never overwritten")
		l.start("info", file).ends(0, "Duration 2s", `T\x1b KeyedSeq 2 2 Reliable`)
		l.start("info", file, "--json").ends(0, `"samples":2`, `"partitions":["other"]`)
		l.start("echo", "T*", "-f", file, "--info").ends(0, `{"seq":2,"keyval":2,`, `"ended":"disposed"`)
		if got := l.start("echo", "T*", "-f", file, "-p", "other").ends(0); got != `{"seq":2,"keyval":2,"baggage":""}`+"\n" {
			l.Errorf("got %q", got)
		}
		if got := l.start("echo", "T*", "-f", file, "-n", "1", "--where", "seq > 1").ends(0); got != `{"seq":2,"keyval":2,"baggage":""}`+"\n" {
			l.Errorf("got %q", got)
		}
		l.start("echo", "T*", "-f", file, "--where", "seq > 1 AND key = 7").ends(exit.Failure, "position 13")
		l.start("echo", "U", "-f", file).ends(exit.Failure, `no topic "U"`)

		echo := l.start("echo", "U", "-n", "2")
		l.start("replay", file, "--rename", "T\x1b=U", "--speed", "4").ends(0, "replayed 2 samples")
		echo.ends(0, `{"seq":1,"keyval":1,"baggage":""} {"seq":2,`)
		l.start("replay", file, "--start", "1m").ends(exit.Failure, "past the recording's length")
		l.start("replay", file, "--speed", "0").ends(exit.BadCall, "more than 0")

		l.check(os.Truncate(file, must(os.Stat(file)).Size()-10))
		l.start("replay", file, "--speed", "inf").ends(0, "was cut short", "replayed 2 samples")
	})
}

func TestRecordStopsInTimeAndSaysThatItHeardNothing(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		file := filepath.Join(l.TempDir(), "run.mcap")
		l.start("record", "-o", file, "--duration", "5s").ends(0, "no writer of a wanted topic")
		l.start("info", file).ends(0, "Samples 0")
		l.start("replay", file).ends(exit.Failure, "nothing to replay")
	})
}

func TestPubSaysThatARecorderDoesNotCount(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		recorder := l.start("record", "-o", filepath.Join(l.TempDir(), "run.mcap"))
		l.writer("T", qos.Writer{})
		time.Sleep(time.Second)
		l.start("pub", "T", `{"seq":1}`).ends(exit.Timeout, "a recorder or another watcher is there, and does not count", "run zdds echo")
		echo := l.start("echo", "T", "-n", "1")
		l.start("pub", "T", `{"seq":2}`).ends(0)
		echo.ends(0, `"seq":2`)
		recorder.interrupt()
		recorder.ends(0, "has 1 sample of 1 topic")
	})
}
