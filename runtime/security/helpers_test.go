package security_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

const topic = "ReactorTemperature"

// governance returns the default document with some changes, each "element=value".
// The element's name may be cut short.
func governance(changes string) []byte {
	text := kit.Must(os.ReadFile("keystore/governance.xml"))
	for change := range strings.FieldsSeq(changes) {
		element, value, _ := strings.Cut(change, "=")
		text = regexp.MustCompile(`(<`+element+`\w*>)[^<]*`).ReplaceAll(text, []byte("${1}"+value))
	}
	return text
}

// world is a network and an authority.
type world struct {
	testing.TB
	*ddstest.Network
	ca *keystore.Authority
}

func newWorld(t testing.TB, changes string) *world {
	ca := kit.Must(keystore.NewAuthority(keystore.Options{Governance: governance(changes)}))
	return &world{t, ddstest.NewNetwork(ddstest.Config{Routed: true, Link: ddstest.Link{Delay: time.Millisecond}}), ca}
}

// run is a subtest in a world of its own, in virtual time.
func run(t *testing.T, name, changes string, test func(*world)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(newWorld(t, changes)) }) })
}

// anything describes a participant that may use every topic, and names none.
func anything(name string) keystore.Participant {
	return keystore.Participant{Name: name, Publish: []string{"*"}, Subscribe: []string{"*"}}
}

func (w *world) issue(p keystore.Participant) security.Files { return kit.Must(w.ca.Issue(p)) }

// grant returns the XML of a grant to the owner of files, for some topics, between two times from now.
func grant(files security.Files, from, until time.Duration, topics string) string {
	date := func(d time.Duration) string { return time.Now().Add(d).Format(time.RFC3339) }
	return fmt.Sprintf(`<grant name="a"><subject_name>%s</subject_name><validity><not_before>%s</not_before><not_after>%s</not_after></validity>
		<allow_rule><domains><id>0</id></domains><publish>%[4]s</publish><subscribe>%[4]s</subscribe></allow_rule><default>DENY</default></grant>`,
		kit.Must(pki.ParseCertificates(files.Certificate))[0].Subject, date(from), date(until), "<topics><topic>"+topics+"</topic></topics>")
}

func (w *world) permissions(grants ...string) []byte {
	return kit.Must(w.ca.Sign([]byte("<dds><permissions>" + strings.Join(grants, "") + "</permissions></dds>")))
}

// node is a participant on a host of its own.
type node struct {
	*dds.Participant
	host *ddstest.Host
	log  *kit.Log
}

func (w *world) join(plugin dds.Security) *node { return w.joinAt(w.Host(), plugin) }

func (w *world) joinAt(host *ddstest.Host, plugin dds.Security, peers ...string) *node {
	n := &node{host: host, log: new(kit.Log)}
	n.Participant = kit.Join(w, dds.Config{Network: host, Peers: peers, Security: plugin, Logger: n.logger()})
	return n
}

func (n *node) logger() *slog.Logger { return slog.New(slog.NewTextHandler(n.log, nil)) }

func (w *world) joinWith(files security.Files) *node { return w.join(kit.Must(security.New(files))) }
func (w *world) member(name string) *node            { return w.joinWith(w.issue(anything(name))) }

// inBothRoles runs a test twice, so that each of two names initiates the handshake once.
func inBothRoles(t *testing.T, name string, test func(w *world, first, second string)) {
	run(t, name+"/ab", "", func(w *world) { test(w, "a", "b") })
	run(t, name+"/ba", "", func(w *world) { test(w, "b", "a") })
}

func (n *node) count(cause string) uint64 { return n.Stats().Drops[cause] }

func (n *node) writer(q qos.Writer) *dds.Writer[kit.Reading] {
	return kit.Must(kit.NewReadingWriter(n.Participant, topic, q))
}

func (n *node) reader(q qos.Reader) *dds.Reader[kit.Reading] {
	return kit.Must(kit.NewReadingReader(n.Participant, topic, q))
}

func (n *node) knows(other *node) bool {
	for _, p := range n.Participants() {
		if p.GUID == other.GUID() {
			return true
		}
	}
	return false
}

// stream is a writer and a reader.
type stream struct {
	*world
	writer *dds.Writer[kit.Reading]
	reader *dds.Reader[kit.Reading]
	seq    uint32
}

func (w *world) connect(from, to *node) *stream {
	w.Helper()
	s := &stream{world: w, writer: from.writer(qos.Writer{}), reader: to.reader(qos.Reader{})}
	kit.Check(w, s.writer.WaitMatched(kit.Within(w, time.Minute), 1))
	return s
}

// flows checks that a sample of each size is the next to arrive, whole.
func (s *stream) flows(sizes ...int) {
	s.Helper()
	ctx := kit.Within(s, time.Minute)
	for _, size := range sizes {
		s.seq++
		sent, got := kit.Reading{Sensor: 1, Seq: s.seq, Data: kit.Pattern(s.seq, size)}, kit.Reading{}
		kit.Check(s, s.writer.Write(ctx, &sent))
		var info dds.SampleInfo
		for !info.Valid {
			var err error
			info, err = s.reader.Take(ctx, &got)
			kit.Check(s, err)
		}
		if !got.Equal(&sent) {
			s.Fatalf("sample %d of %d bytes came as %d of %d", sent.Seq, size, got.Seq, len(got.Data))
		}
	}
	kit.Check(s, s.writer.WaitAcked(ctx))
}

// nothingFlows checks that a reader gets nothing from a writer for some seconds.
func (w *world) nothingFlows(writer *dds.Writer[kit.Reading], reader *dds.Reader[kit.Reading]) {
	w.Helper()
	time.Sleep(3 * time.Second)
	kit.Check(w, writer.Write(kit.Within(w, time.Second), &kit.Reading{Seq: 99}))
	for ctx := kit.Within(w, time.Second); ; {
		info, err := reader.Take(ctx, new(kit.Reading))
		if errors.Is(err, context.DeadlineExceeded) {
			return
		}
		if info.Valid || err != nil {
			w.Fatalf("a sample got through, or %v", err)
		}
	}
}

// record keeps a copy of every datagram from now on.
func (w *world) record() func() []ddstest.Datagram {
	var all []ddstest.Datagram
	remove := w.Tap(func(d *ddstest.Datagram) bool {
		kept := *d
		kept.Data = bytes.Clone(d.Data)
		all = append(all, kept)
		return true
	})
	return func() []ddstest.Datagram {
		remove()
		return all
	}
}

// isHandshake reports whether a datagram is from the stateless topic, whose two ids stand together.
func isHandshake(datagram []byte) bool {
	return bytes.Contains(datagram[:min(len(datagram), 72)], []byte{0, 2, 1, 0xc4, 0, 2, 1, 0xc3})
}
