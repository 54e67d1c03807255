package poller

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestDescriptorThatThePollerRefusesIsAnError(t *testing.T) {
	fd, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Adopt(fd, "null"); err == nil {
		t.Error("a file that can never wake anyone was adopted")
	}
}
