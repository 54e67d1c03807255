package bridge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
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
	run     uint64
	ended   bool
}

// key is the subject up to the generation, which all messages of an instance share.
func (m *lastMessage) key() string {
	source, rest, _ := strings.Cut(m.subject, "~")
	instance, _, _ := strings.Cut(rest, "~")
	return source + "~" + instance
}

// keepSweeping erases the site's durable keys that have ended. It works from what the stream has,
// so it also finds those of the bridge's earlier runs.
func (o *offers) keepSweeping(ctx context.Context) {
	link := o.bridge.link
	for {
		for _, m := range o.obsolete(link.lastMessages(ctx)) {
			if link.erase(ctx, m) != nil {
				return
			}
		}
		if !sleep(ctx, link.config.keep/4) {
			return
		}
	}
}

// lastMessages lists the site's durable subjects that are not erased, oldest first. It has none if ctx ends.
func (l *link) lastMessages(ctx context.Context) (all []lastMessage) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	bySubject := make(map[string]lastMessage) // an outage starts the snapshot again
	c := cursor{link: l, stream: streamDurable, filter: join(root, escape(l.config.Site), classDurable, ">"), snapshot: true, headersOnly: true}
	c.handle = func(m *nats.Msg, at place) {
		run, err := strconv.ParseUint(m.Header.Get(headerRun), 10, 64)
		if err != nil {
			delete(bySubject, m.Subject)
			return
		}
		bySubject[m.Subject] = lastMessage{m.Subject, at, run, m.Header.Get(headerEnded) != ""}
	}
	c.caughtUp = func() {
		for _, m := range bySubject {
			all = append(all, m)
		}
		stop()
	}
	c.run(reading)
	slices.SortFunc(all, func(a, b lastMessage) int { return cmp.Compare(a.at.Sequence, b.at.Sequence) })
	return all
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
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(messages, func(m lastMessage) bool {
		at, _ := parseSubject(m.subject)
		a := o.stored[at.source()]
		over := a != nil && (m.run < a.Run || m.run == a.Run && a.Gone)
		needed := !over && m.at.Sequence > ends[m.key()]
		return needed || !old(m)
	})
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
