package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/waiting"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// A Topic is the remote writers and readers that use one name on the wire.
type Topic struct {
	Name    string
	Writers []dds.Publication
	Readers []dds.Subscription
}

// Endpoints returns the writers, and then the readers.
func (t Topic) Endpoints() (all []dds.EndpointInfo) {
	for _, w := range t.Writers {
		all = append(all, w.EndpointInfo)
	}
	for _, r := range t.Readers {
		all = append(all, r.EndpointInfo)
	}
	return all
}

// WithoutWatchers leaves out the readers that suit themselves to any writer.
func (t Topic) WithoutWatchers() Topic {
	t.Readers = slices.DeleteFunc(slices.Clone(t.Readers), func(r dds.Subscription) bool { return r.QoS.Role.Watches() })
	return t
}

// Topics returns the domain's topics in order of the names that are shown.
func (s *Survey) Topics() []Topic {
	byName := map[string]Topic{}
	for _, w := range s.Publications() {
		if t := byName[w.Topic]; !w.Local {
			byName[w.Topic] = Topic{Name: w.Topic, Writers: append(t.Writers, w)}
		}
	}
	for _, r := range s.Subscriptions() {
		if t := byName[r.Topic]; !r.Local {
			byName[r.Topic] = Topic{Name: r.Topic, Writers: t.Writers, Readers: append(t.Readers, r)}
		}
	}
	shownAs := make(map[string]string, len(byName))
	for name := range byName {
		shownAs[name] = shown.Topic(name)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Topic) int {
		return cmp.Or(cmp.Compare(shownAs[a.Name], shownAs[b.Name]), cmp.Compare(a.Name, b.Name))
	})
}

// LookUp returns the topic with a DDS or ROS name. One that nobody uses has no endpoints.
func LookUp(topics []Topic, name string) Topic {
	for _, wanted := range []string{name, wireTopic(name)} {
		if i := slices.IndexFunc(topics, func(t Topic) bool { return t.Name == wanted }); i >= 0 {
			return topics[i]
		}
	}
	return Topic{Name: wireTopic(name)}
}

// wireTopic gives a ROS name, which starts with a slash, the form that it has in DDS.
func wireTopic(name string) string {
	if onWire, err := ros2.DDSTopic(name); err == nil && name[0] == '/' {
		return onWire
	}
	return name
}

// AwaitTopic waits until a topic has a writer, or if that is not needed, a reader.
func (s *Survey) AwaitTopic(ctx context.Context, name string, needWriter bool, limit waiting.Limit) (t Topic, err error) {
	err = limit.Await(ctx, func(ctx context.Context) error {
		for {
			topics := s.Topics()
			t = LookUp(topics, name)
			switch {
			case len(t.Writers) > 0 || len(t.Readers) > 0 && !needWriter:
				return nil
			case ctx.Err() != nil:
				cause, advice := s.Absence(t, topics)
				return waiting.Missing{Err: ctx.Err(), Reason: cause + advice}
			}
			s.Discovery.Next(ctx, time.Hour)
		}
	})
	return t, err
}

// Absence describes the surroundings of a topic that has no writer. advice, which may be empty, points to the doctor.
func (s *Survey) Absence(t Topic, topics []Topic) (cause, advice string) {
	name, peers := shown.Topic(t.Name), len(s.Peers())
	if len(t.Readers) > 0 {
		return fmt.Sprintf("%q has %s but no writer", name, shown.Counted(len(t.Readers), "reader")), ""
	}
	if blind, advice := s.whyBlind(); blind != "" {
		return fmt.Sprintf("there is no %q: %s", name, blind), advice
	}
	var alike, others []string
	for _, other := range topics {
		if strings.Contains(strings.ToLower(other.Name), strings.ToLower(name)) {
			alike = append(alike, shown.Topic(other.Name))
		} else {
			others = append(others, shown.Topic(other.Name))
		}
	}
	return fmt.Sprintf("there is no %q among %s in domain %d; the topics are %s",
		name, shown.Counted(peers, "participant"), s.Domain(), shown.Abridged(append(alike, others...))), ""
}
