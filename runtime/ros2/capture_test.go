package ros2

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/action_msgs"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A capture is the traffic of rclpy nodes on loopback, in testdata/captures.zip as DISTRO-RMW-KIND.pcap.
type capture struct {
	*testing.T
	humble, cyclone bool
	writers         map[wire.GUID]*builtin.Publication
	samples         []capturedSample
}

type capturedSample struct {
	id, related wire.SampleIdentity
	payload     []byte
}

func eachCapture(t *testing.T, kind string, test func(c *capture)) {
	archive := testkit.Must(zip.OpenReader("testdata/captures.zip"))
	defer archive.Close()
	for _, name := range []string{"humble-cyclone", "humble-fast", "jazzy-cyclone", "jazzy-fast"} {
		t.Run(name, func(t *testing.T) {
			c := &capture{T: t, humble: strings.HasPrefix(name, "humble"), writers: map[wire.GUID]*builtin.Publication{}}
			const fileHeader, recordHeader, ethernetIPAndUDP = 24, 16, 42
			for rest := testkit.Must(fs.ReadFile(archive, name+"-"+kind+".pcap"))[fileHeader:]; len(rest) > 0; {
				end := recordHeader + int(binary.LittleEndian.Uint32(rest[8:]))
				c.read(rest[recordHeader+ethernetIPAndUDP : end])
				rest = rest[end:]
			}
			test(c)
		})
	}
}

func (c *capture) read(datagram []byte) {
	var header wire.Header
	rest, err := header.Parse(datagram)
	for err == nil && len(rest) > 0 {
		var s wire.Submessage
		var d wire.Data
		rest, err = s.Parse(rest)
		if s.Kind != wire.KindData || d.Parse(&s) != nil || d.Status != 0 {
			continue
		}
		c.cyclone = header.Vendor == vendors.Cyclone
		sample := capturedSample{id: wire.SampleIdentity{Writer: wire.GUID{Prefix: header.Prefix, Entity: d.Writer}, Seq: d.Seq}, payload: d.Payload}
		if d.Extras != nil {
			sample.related = d.Extras.Related
		}
		if d.Writer == wire.EntityPublicationsWriter {
			w := testkit.Must(builtin.ParsePublication(d.Payload, &builtin.Participant{Prefix: header.Prefix, Vendor: header.Vendor, Version: header.Version}))
			c.writers[w.GUID] = w
		} else if !slices.ContainsFunc(c.samples, func(other capturedSample) bool { return other.id == sample.id }) {
			c.samples = append(c.samples, sample)
		}
	}
}

func (c *capture) topic(name string) (samples []capturedSample) {
	for _, s := range c.samples {
		if w := c.writers[s.id.Writer]; w != nil && w.Topic == name {
			samples = append(samples, s)
		}
	}
	if len(samples) == 0 {
		c.Fatalf("nothing was written to %s", name)
	}
	return samples
}

// decode also wants the value to be encoded as it was, but for padding.
func (c *capture) decode(payload []byte, into cdr.Message) {
	c.Helper()
	testkit.Check(c, cdr.Unmarshal(payload, into))
	again := testkit.Must(cdr.Marshal(into, cdr.XCDR1))
	if size := len(again) - int(again[3]); size > len(payload) || len(payload) > len(again) || !sameBytesButPadding(again[4:size], payload[4:size]) {
		c.Errorf("%x is encoded again as %x", payload, again)
	}
}

// sameBytesButPadding allows for Fast DDS, which leaves padding as its buffer had it.
func sameBytesButPadding(ours, theirs []byte) bool {
	return slices.EqualFunc(ours, theirs, func(a, b byte) bool { return a == b || a == 0 })
}

// call decodes a service's first request and reply, which must be correlated as package rpc does it for that vendor.
func (c *capture) call(service string, request, response cdr.Message) {
	c.Helper()
	q, r := c.topic("rq" + service + "Request")[0], c.topic("rr" + service + "Reply")[0]
	switch {
	case c.cyclone && bytes.Equal(q.payload[4:20], r.payload[4:20]):
		q.payload, r.payload = slices.Concat(q.payload[:4], q.payload[20:]), slices.Concat(r.payload[:4], r.payload[20:])
	case c.cyclone || !q.related.Writer.Entity.IsReader() || r.related != wire.SampleIdentity{Writer: q.related.Writer, Seq: q.id.Seq}:
		c.Errorf("%s: the reply %v does not name the request %v", service, r, q)
	}
	c.decode(q.payload, request)
	c.decode(r.payload, response)
}

func (c *capture) want(got any, want string) {
	c.Helper()
	if fmt.Sprint(got) != want {
		c.Errorf("got %v, want %s", got, want)
	}
}

func TestCapturedNodesAreListed(t *testing.T) {
	eachCapture(t, "discovery", func(c *capture) {
		var endpoints []ddsEndpoint
		for guid, w := range c.writers {
			info := dds.EndpointInfo{GUID: dds.GUID{Prefix: dds.GUIDPrefix(guid.Prefix), Entity: dds.EntityID(guid.Entity)}, Topic: w.Topic, TypeName: w.TypeName}
			endpoints = append(endpoints, ddsEndpoint{EndpointInfo: info})
			if w.Topic == rosnames.DiscoveryTopic && !c.humble {
				c.want("typehash="+userdata.AnnouncedHash(w.QoS.UserData)+";", discoveryUserData)
			}
		}
		announced, both := map[dds.GUID][]nodeEntities{}, false
		for _, s := range c.topic(rosnames.DiscoveryTopic) {
			var list participantEntities
			c.decode(s.payload, &list)
			c.want(list.gidSize == humbleGidSize, fmt.Sprint(c.humble))
			c.want(list.participant, s.id.Writer.Participant().String())
			announced[list.participant] = list.nodes
			snapshot := newSnapshot(announced, endpoints)
			_, listening := snapshot.Node("listener")
			chatter, _ := snapshot.Topic("chatter")
			both = both || listening && chatter.Providers[0].Node == "/talker" && chatter.Providers[0].Type == "std_msgs/msg/String"
		}
		c.want(both, "true")
	})
}

func TestCapturedCallsDecode(t *testing.T) {
	eachCapture(t, "service", func(c *capture) {
		var request examples.SrvAddTwoIntsRequest
		var response examples.SrvAddTwoIntsResponse
		c.call("/add_two_ints", &request, &response)
		c.want(fmt.Sprintf("%x %x", request, response), "{1111 2222} {3333}")
	})
	eachCapture(t, "param", func(c *capture) {
		var got rcl.SrvGetParametersResponse
		var set rcl.SrvSetParametersRequest
		c.call("/param_node"+getParameters, new(rcl.SrvGetParametersRequest), &got)
		c.call("/param_node"+setParameters, &set, new(rcl.SrvSetParametersResponse))
		c.want(testkit.Must(ParameterAs[float64](&got.Values[0])), "0.5")
		c.want(testkit.Must(ParameterAs[float64](&set.Parameters[0].Value)), "1.5")
	})
}

func TestCapturedGoalDecodes(t *testing.T) {
	a := testkit.Must(newAction(host{}, examples.Fibonacci, "fibonacci"))
	eachCapture(t, "action", func(c *capture) {
		goal, accepted, asked, result, feedback := a.goalRequest(), a.goalResponse(), a.resultRequest(), a.resultResponse(), a.feedbackMessage()
		var canceling action_msgs.SrvCancelGoalResponse
		c.call(a.name+rosnames.SendGoalSuffix, goal, accepted)
		c.call(a.name+rosnames.GetResultSuffix, asked, result)
		c.call(a.name+rosnames.CancelGoalSuffix, new(action_msgs.SrvCancelGoalRequest), &canceling)
		c.decode(c.topic(rosnames.Topic(a.name + rosnames.FeedbackSuffix))[0].payload, feedback)
		c.want(fmt.Sprint(goal.body, accepted.code, feedback.body, result.code, result.body), "&{30} 1 &{[0 1 1]} 5 &{[0 1 1 2]}")
		c.want([]GoalID{asked.id, feedback.id, canceling.GoalsCanceling[0].GoalId.Uuid}, fmt.Sprint([]GoalID{goal.id, goal.id, goal.id}))
	})
}
