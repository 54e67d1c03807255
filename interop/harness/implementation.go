//go:build interop

package harness

import (
	"slices"
	"strings"
	"testing"
)

// Vendor names a DDS.
type Vendor string

// The vendors that peers are built on.
const (
	VendorZDDS    Vendor = "zdds"
	VendorCyclone Vendor = "cyclone"
	VendorFastDDS Vendor = "fastdds"
)

// Implementation is a DDS with its settings. Its methods return changed copies.
type Implementation struct {
	Vendor Vendor
	idl    []string
	xml    []string
	tuning []string
	prefix string
}

// Each DDS with its default settings.
var (
	ZDDS    = Implementation{Vendor: VendorZDDS}
	Cyclone = Implementation{Vendor: VendorCyclone}
	FastDDS = Implementation{Vendor: VendorFastDDS}
)

// Settings of Cyclone DDS, for [Implementation.WithXML].
const (
	// CycloneBigDatagrams suits loopback's large MTU.
	CycloneBigDatagrams = `<General><MaxMessageSize>65500B</MaxMessageSize><FragmentSize>65000B</FragmentSize></General>` + CycloneBuffers
	// CycloneBuffers asks for a receive buffer of 4 MiB.
	CycloneBuffers = `<Internal><SocketReceiveBufferSize max="4MiB"/></Internal>`
	// CycloneFastRepair suits a lossy link of MTU 1500.
	CycloneFastRepair = `<General><MaxMessageSize>1472B</MaxMessageSize><MaxRexmitMessageSize>1472B</MaxRexmitMessageSize></General>` +
		`<Internal><NackDelay>0ms</NackDelay><AutoReschedNackDelay>10ms</AutoReschedNackDelay>` +
		`<HeartbeatInterval min="1ms" minsched="1ms" max="10ms">5ms</HeartbeatInterval>` +
		`<PrimaryReorderMaxSamples>4096</PrimaryReorderMaxSamples>` +
		`<MaxQueuedRexmitBytes>4MiB</MaxQueuedRexmitBytes><MaxQueuedRexmitMessages>4096</MaxQueuedRexmitMessages></Internal>` +
		CycloneWindow + CycloneBuffers
	// CycloneWindow lets a writer have 2 MiB unacknowledged.
	CycloneWindow = `<Internal><Watermarks><WhcHigh>2MiB</WhcHigh><WhcHighInit>2MiB</WhcHighInit>` +
		`<WhcAdaptive>false</WhcAdaptive></Watermarks></Internal>`
)

func (i Implementation) String() string { return string(i.Vendor) }

// WithIDL adds the types of IDL files to a Cyclone or Fast DDS peer, for [Options.Type] to name.
// List included files too. Samples of these types cross as payloads: see [Peer.WritePayload] and [Event.Payload].
// The zdds side of such a test is ordinary Go, run by [Inside].
func (i Implementation) WithIDL(files ...string) Implementation {
	i.idl = slices.Concat(i.idl, files)
	return i
}

// WithXML adds a fragment to CYCLONEDDS_URI. The other vendors ignore it.
func (i Implementation) WithXML(fragment string) Implementation {
	i.xml = slices.Concat(i.xml, []string{fragment})
	return i
}

// InstalledAt has a Cyclone peer built on the installation in a folder, and not on the one that pkg-config finds.
func (i Implementation) InstalledAt(prefix string) Implementation {
	i.prefix = prefix
	return i
}

// Tuned adds tuning words, which ../peers/README.md lists. A vendor ignores those of the others.
func (i Implementation) Tuned(words ...string) Implementation {
	i.tuning = slices.Concat(i.tuning, words)
	return i
}

// Env returns the environment that the implementation's settings need.
func (i Implementation) Env() []string {
	switch {
	case i.Vendor == VendorCyclone && len(i.xml) > 0:
		return []string{"CYCLONEDDS_URI=" + strings.Join(i.xml, ",")}
	case i.Vendor == VendorZDDS && slices.Contains(i.tuning, "udp"):
		return []string{"ZDDS_SHM=off"}
	}
	return nil
}

// Pair is the implementations of a writer and of a reader.
type Pair struct{ Pub, Sub Implementation }

// Pairs puts zdds in both roles with each of the other vendors.
var Pairs = []Pair{{ZDDS, Cyclone}, {Cyclone, ZDDS}, {ZDDS, FastDDS}, {FastDDS, ZDDS}}

// Each runs a parallel subtest for each pair, named like zdds-to-cyclone.
func Each(t *testing.T, pairs []Pair, test func(t *testing.T, pair Pair)) {
	for _, pair := range pairs {
		t.Run(pair.Pub.String()+"-to-"+pair.Sub.String(), func(t *testing.T) {
			t.Parallel()
			test(t, pair)
		})
	}
}
