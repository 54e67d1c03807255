//go:build interop

package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// Host is a network namespace with a private /dev/shm.
type Host struct {
	t       T
	pid     int // of a process that keeps the namespaces alive
	devices int
}

// NewHost returns a host whose only interface is an ordinary loopback, without multicast.
func NewHost(t T) *Host {
	t.Helper()
	holder := exec.Command("cat")
	holder.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS}
	input, err := holder.StdinPipe()
	check(t, err)
	if err := holder.Start(); err != nil {
		t.Fatalf("making a namespace: %v; run under interop/isolate, as make does", err)
	}
	t.Cleanup(func() {
		input.Close()
		_ = holder.Wait()
	})
	h := &Host{t: t, pid: holder.Process.Pid}
	h.Shell("mount -n -t tmpfs shm /dev/shm; ip link set lo up")
	return h
}

// Loopback returns a host whose loopback carries multicast and behaves as the link says.
func Loopback(t T, link Link) *Host {
	t.Helper()
	h := NewHost(t)
	h.Shell("ip link set lo multicast on; ip route add 224.0.0.0/4 dev lo src 127.0.0.1")
	h.Shape("lo", link)
	return h
}

// Command returns a command that runs on the host, with none of our own DDS settings.
func (h *Host) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	h.t.Helper()
	dir, err := os.Getwd()
	check(h.t, err)
	enter := []string{"--target", strconv.Itoa(h.pid), "--net", "--mount", "env", "--chdir", dir, name}
	cmd := exec.CommandContext(ctx, "nsenter", append(enter, args...)...)
	for _, setting := range os.Environ() {
		// ZDDS_LOG passes, so that a failing test can be run again with more detail.
		if !ddsSetting.MatchString(setting) || strings.HasPrefix(setting, "ZDDS_LOG=") {
			cmd.Env = append(cmd.Env, setting)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

var ddsSetting = regexp.MustCompile(`^(ZDDS_\w+|CYCLONEDDS_URI|FASTRTPS_\w+|ROS_\w+)=`)

// Run runs a program on the host to its successful end, and returns its standard output.
func (h *Host) Run(name string, args ...string) string {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	return output(h.t, h.Command(ctx, name, args...))
}

// Shell runs a script on the host, stopping at its first error. The arguments are those of fmt.Sprintf.
func (h *Host) Shell(format string, args ...any) string {
	h.t.Helper()
	return h.Run("sh", "-ec", fmt.Sprintf(format, args...))
}

// Do calls f on a thread that is on the host's network. Sockets that f itself opens stay there;
// other goroutines are not on the host, so a participant needs [Inside] instead.
func (h *Host) Do(f func()) {
	h.t.Helper()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open("/proc/thread-self/ns/net")
	check(h.t, err)
	defer home.Close()
	away, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", h.pid))
	check(h.t, err)
	defer away.Close()
	check(h.t, unix.Setns(int(away.Fd()), unix.CLONE_NEWNET))
	defer func() { check(h.t, unix.Setns(int(home.Fd()), unix.CLONE_NEWNET)) }()
	f()
}

const insideVariable = "INTEROP_INSIDE"

// Inside runs body in a process that is itself on a new [Loopback] host, so that body can create
// participants. It does so by running this one test again there: what precedes the call runs twice.
func Inside(t *testing.T, link Link, body func(*Host)) {
	t.Helper()
	if os.Getenv(insideVariable) == t.Name() {
		body(&Host{t: t, pid: os.Getpid()})
		return
	}
	self, err := os.Executable()
	check(t, err)
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := Loopback(t, link).Command(t.Context(), self, "-test.v", "-test.timeout=5m", "-test.run="+pattern)
	cmd.Env = append(cmd.Env, insideVariable+"="+t.Name())
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("inside the namespace: %v\n%s", err, out)
	}
}

func output(t T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}
