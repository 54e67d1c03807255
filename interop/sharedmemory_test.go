//go:build interop

package interop

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
)

var segmentMapping = regexp.MustCompile(`(?m)^([0-9a-f]+)-.*/memfd:zdds `)

// segments returns the addresses at which a peer has shared segments mapped.
func segments(t *testing.T, p *harness.Peer) (addresses []int64) {
	t.Helper()
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.Pid()))
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range segmentMapping.FindAllSubmatch(maps, -1) {
		address, _ := strconv.ParseInt(string(match[1]), 16, 64)
		addresses = append(addresses, address)
	}
	return addresses
}

// chunks counts a peer's mappings and descriptors of large samples.
func chunks(t *testing.T, p *harness.Peer) int {
	t.Helper()
	held, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.Pid()))
	if err != nil {
		t.Fatal(err)
	}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Pid()))
	for _, name := range descriptors {
		target, _ := os.Readlink(name) // it may just have been closed
		held = append(held, target...)
	}
	return bytes.Count(held, []byte("zdds-sample"))
}

// sharing returns a writer and a reader on one host that have moved to shared memory.
func sharing(t *testing.T, host *harness.Host, o harness.Options) (pub, sub *harness.Peer) {
	t.Helper()
	pub, sub = host.Pub(harness.ZDDS, o), host.Sub(harness.ZDDS, o)
	meet(pub, sub)
	if len(segments(t, pub)) == 0 || len(segments(t, sub)) == 0 {
		t.Fatal("shared memory is not in use")
	}
	return pub, sub
}

func TestSharedMemoryWriterKilledMidWrite(t *testing.T) {
	t.Parallel()
	host, options := harness.NewHost(t), harness.Options{ParticipantLease: time.Second}
	pub, sub := sharing(t, host, options)
	for seq := range 200 {
		pub.Send("write 1 %d %d", seq, 4<<20)
	}
	sub.AwaitSample(1, 0, 4<<20)
	pub.Kill()
	sub.Await("matched count=0")
	for _, event := range sub.Drain() {
		if event.Is("sample intact=0") {
			t.Errorf("a torn sample was delivered: %q", event)
		}
	}
	if left, files := segments(t, sub), host.Shell("ls /dev/shm"); len(left) != 0 || files != "" {
		t.Errorf("%d segments are left, and the files %q", len(left), files)
	}
	meet(host.Pub(harness.ZDDS, options), sub)
}

func TestSharedMemoryReaderStops(t *testing.T) {
	t.Parallel()
	host, options := harness.NewHost(t), harness.Options{Depth: 1}
	pub, stopped := sharing(t, host, options)
	running := host.Sub(harness.ZDDS, options)
	pub.Await("matched count=2")
	stopped.Signal(syscall.SIGSTOP)
	const count = 30
	for seq := range count {
		pub.Write(1, seq, 1<<20)
		running.AwaitSample(1, seq, 1<<20)
	}
	stopped.Signal(syscall.SIGCONT)
	stopped.Await(fmt.Sprintf("sample key=1 seq=%d intact=1", count-1))
}

func TestSharedMemoryScribbledOn(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, scribble := range map[string][]byte{"noise": noise, "zeros": make([]byte, 1<<20), "ones": bytes.Repeat([]byte{0xff}, 1<<20)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pub, sub := sharing(t, harness.NewHost(t), harness.Options{})
			memory, err := os.OpenFile(fmt.Sprintf("/proc/%d/mem", pub.Pid()), os.O_WRONLY, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer memory.Close()
			sub.Signal(syscall.SIGSTOP) // so that there is unread data to lose
			pub.Write(1, 0, 64)
			if _, err := memory.WriteAt(scribble, segments(t, pub)[0]); err != nil {
				t.Fatal(err)
			}
			sub.Signal(syscall.SIGCONT)
			sub.AwaitSample(1, 0, 64)
			carry(pub, sub, 2)
		})
	}
}

func TestSharedMemoryIsNotForOtherUsers(t *testing.T) {
	t.Parallel()
	if users, _ := os.ReadFile("/proc/self/uid_map"); strings.Fields(string(users))[2] == "1" {
		t.Skip("this user namespace has no second user")
	}
	host := harness.NewHost(t)
	// The program is passed open, since the other user may not be able to reach its folder.
	sub := &harness.Peer{Process: host.Start(nil, "sh", "-c",
		`exec 3<"$0"; exec setpriv --reuid 4242 /proc/self/fd/3 sub`, harness.ZDDS.Build(t, harness.PeerProgram))}
	pub := host.Pub(harness.ZDDS, harness.Options{})
	meet(pub, sub)
	if n := len(segments(t, pub)) + len(segments(t, sub)); n != 0 {
		t.Errorf("%d segments are shared", n)
	}
}
