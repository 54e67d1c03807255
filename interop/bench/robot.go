//go:build interop

package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
)

// topic is written at a steady rate by one node, and read by others.
type topic struct {
	size, hertz, writer int
	readers             []int
}

// system is nodes, each a process, whose readers time how long ago each sample began to be filled.
type system struct {
	nodes   int
	topics  []topic // each has as many readers
	windows int     // how many times the usual time it measures for
	// These are for the nodes that read.
	busy    int // threads or goroutines that spin
	garbage bool
	env     []string
}

func pacedStream(hertz int) system {
	return system{nodes: 2, topics: []topic{{256, hertz, 0, []int{1}}}, windows: 2}
}

// robot has two cameras of 1280×720 in colour, a lidar, and 40 small topics from 10 Hz to 1 kHz.
func robot() system {
	s := system{nodes: 10, windows: 6, topics: []topic{
		{1280 * 720 * 3, 30, 0, []int{3, 4}}, {1280 * 720 * 3, 30, 1, []int{4, 5}}, {2 * mib, 10, 2, []int{6, 7}},
	}}
	sizes, rates := []int{64, 128, 320, 720, 3000}, []int{10, 20, 50, 100, 10, 50, 100, 200}
	for i := range 40 {
		s.topics = append(s.topics, topic{sizes[i%len(sizes)], rates[i%len(rates)], i % 10, []int{(i + 1) % 10, (i + 3 + i/10) % 10}})
	}
	s.topics[len(s.topics)-1] = topic{320, 1000, 9, []int{0, 8}}
	return s
}

func (s system) measure(t *trial) figures {
	published, subscribed, largest := make([][]string, s.nodes), make([][]string, s.nodes), 0
	for key, topic := range s.topics {
		published[topic.writer] = append(published[topic.writer], fmt.Sprintf("%d:%d:%d", key, topic.size, topic.hertz))
		for _, reader := range topic.readers {
			subscribed[reader] = append(subscribed[reader], fmt.Sprint(key))
		}
		largest = max(largest, topic.size)
	}
	t.startIceoryx(largest, fewChunks)
	var reading, others []*harness.Process
	for n := range s.nodes {
		peers := len(s.topics[0].readers)
		args := []string{
			arg("publish", strings.Join(published[n], ",")), arg("subscribe", strings.Join(subscribed[n], ",")),
			arg("keys", len(s.topics)), arg("peers", peers), arg("matches", peers*len(published[n])+len(subscribed[n])),
		}
		if len(subscribed[n]) == 0 {
			others = append(others, t.launch(t.near, t.sender, "node", harness.Options{}, args...))
			continue
		}
		if s.garbage {
			args = append(args, arg("garbage", 1))
		}
		reading = append(reading, t.launch(t.near, t.receiver, "node", harness.Options{Env: s.env}, append(args, arg("busy", s.busy))...))
	}
	all := append(others, reading...)
	for _, p := range all {
		t.await(p, "matched")
	}
	for _, p := range all {
		p.Send("start")
	}
	return t.observe(t.Time*time.Duration(s.windows), reading, others...)
}
