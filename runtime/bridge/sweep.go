package bridge

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/zdds-go/zdds/runtime/dds"
)

// The headers of a durable message, by which a sweep judges it without fetching its body.
const (
	headerRun   = "Zdds-Run"
	headerEnded = "Zdds-Ended"
)

// A lastMessage is what a sweep knows of one subject of the durable stream.
type lastMessage struct {
	subject string
	at      place
	ended   bool
	// A JSON message has a writer, and any other a run.
	writer dds.GUID
	run    uint64
}

// parseLast reports false for a message that erase has left.
func parseLast(m *nats.Msg, at place) (_ lastMessage, ok bool) {
	last := lastMessage{subject: m.Subject, at: at}
	if change := m.Header.Get(headerChange); change != "" {
		last.ended = change != changeNames[dds.KindWrite]
		err := last.writer.UnmarshalText([]byte(m.Header.Get(headerWriter)))
		return last, err == nil
	}
	run, err := strconv.ParseUint(m.Header.Get(headerRun), 10, 64)
	last.run, last.ended = run, m.Header.Get(headerEnded) != ""
	return last, err == nil
}

func (m *lastMessage) isJSON() bool { return m.writer != dds.GUID{} }

// key is the subject up to the instance, which all its messages share.
func (m *lastMessage) key() string {
	key, rest, _ := strings.Cut(m.subject, "~")
	if m.isJSON() {
		return key
	}
	instance, _, _ := strings.Cut(rest, "~")
	return key + "~" + instance
}

// keepSweeping erases the site's durable keys that have ended. It works from what the stream has,
// so it also finds those of the bridge's earlier runs.
func (o *offers) keepSweeping(ctx context.Context) {
	link := o.bridge.link
	for {
		all := link.lastMessages(ctx, classDurable)
		// A plain client would not notice that a rollup has made it skip messages.
		if s := link.await(ctx); s != nil && !s.rollupSkips {
			all = append(all, link.lastMessages(ctx, join(classJSON, classDurable))...)
		}
		for _, m := range o.obsolete(all) {
			if link.erase(ctx, m) != nil {
				return
			}
		}
		if !sleep(ctx, link.config.keep/4) {
			return
		}
	}
}

// lastMessages lists the site's subjects of a class that are not erased, oldest first. It has none if ctx ends.
func (l *link) lastMessages(ctx context.Context, class string) []lastMessage {
	bySubject := make(map[string]lastMessage) // an outage starts the snapshot again
	c := cursor{link: l, stream: streamDurable, filter: join(root, escape(l.config.Site), class, ">"), headersOnly: true}
	c.handle = func(m *nats.Msg, at place) {
		if last, ok := parseLast(m, at); ok {
			bySubject[m.Subject] = last
		} else {
			delete(bySubject, m.Subject)
		}
	}
	if !c.readSnapshot(ctx) {
		return nil
	}
	return slices.SortedFunc(maps.Values(bySubject), func(a, b lastMessage) int { return cmp.Compare(a.at.Sequence, b.at.Sequence) })
}

// obsolete keeps the messages that no late joiner would get, and that importers have had time to read.
// They stay in order, so an instance's end is erased after its values.
func (o *offers) obsolete(messages []lastMessage) []lastMessage {
	link := o.bridge.link
	old := func(m lastMessage) bool { return link.since(m.at.Time) > link.config.keep }
	ends := make(map[string]uint64)
	for _, m := range messages {
		if m.ended && old(m) {
			ends[m.key()] = m.at.Sequence
		}
	}
	return slices.DeleteFunc(messages, func(m lastMessage) bool {
		needed := m.at.Sequence > ends[m.key()] && !o.isOver(&m)
		return needed || !old(m)
	})
}

// isOver reports whether the writer or the run that sent a message has ended.
func (o *offers) isOver(m *lastMessage) bool {
	if m.isJSON() {
		return !o.bridge.exporter.present(m.writer)
	}
	at, _ := parseSubject(m.subject)
	o.mu.Lock()
	defer o.mu.Unlock()
	a := o.stored[at.source()]
	return a != nil && (m.run < a.Run || m.run == a.Run && a.Gone)
}

// erase replaces a subject's messages with an empty one, unless there is a newer. It fails only if ctx ends.
// A purge would leave nothing, but the permission for one cannot be confined to a site's subjects.
func (l *link) erase(ctx context.Context, last lastMessage) error {
	return l.retry(ctx, "erasing ended keys", func(ctx context.Context, s *session) error {
		options := []jetstream.PublishOpt{jetstream.WithExpectLastSequencePerSubject(last.at.Sequence)}
		if s.streams[streamDurable].CachedInfo().Config.AllowMsgTTL {
			options = append(options, jetstream.WithMsgTTL(time.Minute))
		}
		empty := &nats.Msg{Subject: last.subject, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}}
		_, err := l.main.js.PublishMsg(ctx, empty, options...)
		if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
			return nil
		}
		return err
	})
}

// isErasure reports whether a message is the empty one that erase leaves.
func isErasure(m *nats.Msg) bool { return len(m.Data) == 0 && m.Header.Get(jetstream.MsgRollup) != "" }
