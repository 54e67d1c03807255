package ros2

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
)

// An announcer tells of a participant's nodes. Each sample replaces the participant's whole list, so its nodes share one.
//
// No one sample suits both Humble and later readers, so each reader is sent its own: when it matches, and after each change.
type announcer struct {
	participant *dds.Participant
	writer      *dds.Writer[participantEntities]
	graph       *Graph
	due         chan struct{}

	mu       sync.Mutex
	nodes    []*Node
	informed map[dds.GUID]bool // the readers that have been sent the present list
}

// announcers has one for each participant that has nodes.
var announcers = struct {
	sync.Mutex
	of map[*dds.Participant]*announcer
}{of: map[*dds.Participant]*announcer{}}

// announce adds a node to its participant's list.
func announce(n *Node) (*announcer, error) {
	announcers.Lock()
	defer announcers.Unlock()
	a := announcers.of[n.participant]
	if a == nil {
		a = &announcer{participant: n.participant, due: make(chan struct{}, 1), informed: map[dds.GUID]bool{}}
		if err := a.start(); err != nil {
			return nil, err
		}
		announcers.of[n.participant] = a
	}
	a.update(func() { a.nodes = append(a.nodes, n) })
	return a, nil
}

// withdraw removes a node, and closes the announcer with the last. Its peers then drop the list
// only if the participant goes too, so they are first sent an empty one.
func (a *announcer) withdraw(n *Node) error {
	announcers.Lock()
	last := false
	a.update(func() {
		a.nodes = slices.DeleteFunc(a.nodes, func(other *Node) bool { return other == n })
		last = len(a.nodes) == 0
	})
	if last {
		delete(announcers.of, a.participant)
	}
	announcers.Unlock()
	if !last {
		return nil
	}
	err := a.graph.Close()
	if !n.ownsParticipant {
		a.send()
	}
	return errors.Join(err, unreported{a.writer}.Close())
}

func (a *announcer) start() (err error) {
	a.graph, err = NewGraph(a.participant)
	if err != nil {
		return err
	}
	a.writer, err = dds.NewWriter[participantEntities](a.participant, rosnames.DiscoveryTopic, discoveryWriterQoS())
	if err != nil {
		return abandon(err, a.graph)
	}
	closed := make(chan struct{})
	go a.followReaders(closed)
	go a.run(closed)
	return nil
}

func (a *announcer) followReaders(closed chan<- struct{}) {
	defer close(closed)
	for event, err := range a.writer.Events(context.Background()) {
		if err != nil {
			return
		}
		a.mu.Lock()
		delete(a.informed, event.Other)
		a.mu.Unlock()
		a.signal()
	}
}

// run sends once for all the changes that came while it was busy.
func (a *announcer) run(closed <-chan struct{}) {
	for {
		select {
		case <-a.due:
			a.send()
		case <-closed:
			return
		}
	}
}

// changed is called when a node has a new endpoint.
func (a *announcer) changed() { a.update(func() {}) }

func (a *announcer) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	clear(a.informed)
	a.signal()
}

func (a *announcer) signal() {
	select {
	case a.due <- struct{}{}:
	default:
	}
}

func (a *announcer) send() {
	a.mu.Lock()
	defer a.mu.Unlock()
	list := participantEntities{participant: a.participant.GUID()}
	for _, n := range a.nodes {
		list.nodes = append(list.nodes, n.describe())
	}
	for _, r := range a.writer.Status().Readers {
		if a.informed[r.GUID] {
			continue
		}
		// Only Iron and later announce a type hash. Whatever else reads the topic gets the form that harms nobody.
		list.gidSize = humbleGidSize
		if userdata.AnnouncedHash(r.QoS.UserData) != "" {
			list.gidSize = gidSize
		}
		// It fails if the reader or the writer has just gone.
		if _, err := a.writer.WriteWith(context.Background(), &list, dds.WriteOptions{To: r.GUID}); err == nil {
			a.informed[r.GUID] = true
		}
	}
}
