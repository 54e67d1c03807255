//go:build interop

package main

import (
	"fmt"
	"os"
	"time"
)

// iceoryxPrefix is where a Cyclone DDS with its iceoryx plug-in is installed. Debian's has none that keeps all samples.
var iceoryxPrefix = os.Getenv("CYCLONE_ICEORYX")

const iceoryxSetting = `<General><Interfaces><NetworkInterface name="lo"/>` +
	`<PubSubMessageExchange type="iox" library="psmx_iox" config="LOG_LEVEL=ERROR;"/></Interfaces></General>`

func (c contender) usesIceoryx() bool { return c.column == iceoryxCopy || c.column == iceoryxLoan }

func (c contender) installed() bool {
	return iceoryxPrefix != "" || !c.usesIceoryx() && c.column != cycloneNew
}

// The numbers of large chunks that iceoryx needs. A reader's queue holds 256, and a writer fails that finds none.
const fewChunks, chunksOfAStream = 32, 270

// startIceoryx starts the daemon, if the contender needs it, with chunks for small samples and for those of a size.
func (t *trial) startIceoryx(size, chunks int) {
	if !t.usesIceoryx() {
		return
	}
	const small, overhead = 4 * kib, 256
	config := fmt.Sprintf("[general]\nversion = 1\n[[segment]]\n[[segment.mempool]]\nsize = %d\ncount = 4096\n", small+overhead)
	if size > small {
		config += fmt.Sprintf("[[segment.mempool]]\nsize = %d\ncount = %d\n", size&^7+overhead, chunks)
	}
	// Its sockets and locks are in /tmp, so the host gets its own. Cyclone may be installed there.
	t.near.Run("sh", "-ec", `printf %s "$2" >/dev/shm/roudi.toml; mkdir /dev/shm/kept; mount -n --bind "$1" /dev/shm/kept
		mount -n -t tmpfs tmp /tmp; mkdir -p "$1"; mount -n --bind /dev/shm/kept "$1"`, "sh", iceoryxPrefix, config)
	daemon := t.near.Start(nil, "stdbuf", "-oL", "iox-roudi", "--config-file", "/dev/shm/roudi.toml")
	if _, ready := daemon.Within(time.Minute, "RouDi"); !ready {
		t.Fatalf("iox-roudi did not start: %s", daemon.Stderr())
	}
	t.daemons = append(t.daemons, daemon)
}
