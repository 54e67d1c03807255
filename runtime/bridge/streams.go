package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The streams, which all sites share. A site then needs one consumer for a topic, however many export it.
const (
	streamState    = "ZDDS_STATE"
	streamReliable = "ZDDS_RELIABLE"
	streamDurable  = "ZDDS_DURABLE"
)

// streamConfigs need nothing that is newer than nats-server 2.9. A server before 2.11 ignores AllowMsgTTL.
func streamConfigs() []jetstream.StreamConfig {
	all := func(tokens ...string) string { return join(root, anySite, join(tokens...), ">") }
	return []jetstream.StreamConfig{{
		Name: streamState, Description: "What zdds bridges offer, and how far they have read",
		Subjects:          []string{all(classAnnouncement), all(classPosition), join(root, anySite, classClock)},
		MaxMsgsPerSubject: 1, AllowDirect: true,
	}, {
		Name: streamReliable, Description: "Reliable samples, requests and replies of zdds bridges",
		Subjects: []string{all(classReliable), all(classCall), all(classJSON, classReliable)},
		MaxAge:   time.Hour, MaxBytes: 1 << 30,
	}, {
		// It has no limit that could cost an instance its last value.
		Name: streamDurable, Description: "Durable samples of zdds bridges, by instance",
		Subjects:          []string{all(classDurable), all(classJSON, classDurable)},
		MaxMsgsPerSubject: 1024, AllowRollup: true, AllowMsgTTL: true,
	}}
}

// openStreams creates the streams that are missing, and leaves the others as they are.
func (l *link) openStreams(ctx context.Context) (map[string]jetstream.Stream, error) {
	streams := make(map[string]jetstream.Stream)
	for _, config := range streamConfigs() {
		stream, err := l.main.js.Stream(ctx, config.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			stream, err = l.createStream(ctx, config)
		}
		if errors.Is(err, nats.ErrNoResponders) {
			err = errors.New("JetStream does not answer; nats-server needs --jetstream")
		}
		if err != nil {
			return nil, fmt.Errorf("opening the stream %s: %w", config.Name, err)
		}
		streams[config.Name] = stream
	}
	return streams, nil
}

func (l *link) createStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	const notClustered = 10074 // the server's code for replicas without a cluster
	config.Replicas = cmp.Or(l.config.Replicas, 3)
	stream, err := l.main.js.CreateStream(ctx, config)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == notClustered && l.config.Replicas == 0 {
		config.Replicas = 1
		return l.main.js.CreateStream(ctx, config)
	}
	return stream, err
}

// store publishes to a stream, and tries until it is stored or ctx ends.
func (l *link) store(ctx context.Context, subject string, data []byte) error {
	return l.retry(ctx, "storing "+subject, func(ctx context.Context, _ *session) error {
		_, err := l.main.js.Publish(ctx, subject, data)
		return err
	})
}

// load returns the last message of a subject of the state stream, or nil. It tries until ctx ends.
func (l *link) load(ctx context.Context, subject string) (data []byte, err error) {
	err = l.retry(ctx, "loading "+subject, func(ctx context.Context, s *session) error {
		m, err := s.streams[streamState].GetLastMsgForSubject(ctx, subject)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		if err == nil {
			data = m.Data
		}
		return err
	})
	return data, err
}
