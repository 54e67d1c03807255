package record

import (
	"encoding/json"
	"fmt"

	"github.com/foxglove/mcap/go/mcap"

	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// What zdds adds to MCAP.
const (
	formatVersion = "1"
	// fileMetadata has the "version". missedMetadata has a Missed for each topic, as JSON.
	fileMetadata, missedMetadata = "zdds", "zdds.missed"
	// followsKey, in fileMetadata, has the name of the file before this one in a series.
	followsKey = "follows"
	// writerKey, in a channel's metadata, has a storedWriter as JSON.
	writerKey = "zdds.writer"
)

// An entry's Event is a dds.ChangeKind, or one of these.
const (
	// eventGone says that the channel's writer has gone.
	eventGone = 4
	// eventWithValue is added to the kind of a change whose payload is a whole value, and not a key.
	eventWithValue = 8
)

// rosbag2's names.
const (
	rosProfile  = "ros2"
	cdrEncoding = "cdr"
	rosQoSKey   = "offered_qos_profiles"
	rosHashKey  = "topic_type_hash"
)

// A Channel is the samples of one writer, or in a file of rosbag2's, of one topic.
type Channel struct {
	// Topic and TypeName are as DDS has them, such as rt/imu and sensor_msgs::msg::dds_::Imu_.
	Topic, TypeName string
	Keyed           bool
	// Writer is zero in a file that zdds did not write.
	Writer dds.GUID
	QoS    qos.Writer
	// Encoding is MCAP's name for that of the payloads. Only "cdr" can be decoded and replayed.
	Encoding string
	// Samples counts the values.
	Samples uint64

	keyLayout cdr.KeyLayout
	hashed    bool // its samples come with the hashes of their keys
	schema    *schema
}

// Name returns the topic's ROS name if it has one, and otherwise Topic.
func (c *Channel) Name() string { return shownName(c.Topic) }

// Type returns the type that was recorded. If there is none, the error is [ErrNoSchema].
func (c *Channel) Type() (*dynamic.Type, error) { return c.schema.compiled() }

// HasSchema reports whether the file has more of the type than its name.
func (c *Channel) HasSchema() bool { return c.schema.defined() }

// storedWriter is what a file keeps of a writer.
type storedWriter struct {
	Topic, TypeName string
	Keyed           bool
	GUID            dds.GUID
	// Epoch counts the times that the writer has come back, or changed its QoS. Each starts a channel.
	Epoch int `json:",omitempty"`
	// BareKeys and Hashed say how its vendor sends keys.
	BareKeys, Hashed bool `json:",omitempty"`
	QoS              qos.Writer
}

func typeHashData(hash string) []byte {
	if hash == "" {
		return nil
	}
	return userdata.TypeHash(hash)
}

// rosTypeOf returns ROS's name for the type of a ROS topic.
func rosTypeOf(topic, typeName string) (name string, isROS bool) {
	_, rosTopic := ros2.ROSTopic(topic)
	name, rosType := ros2.ROSType(typeName)
	return name, rosTopic && rosType
}

// encode returns the writer's channel, without its ids.
func (w *storedWriter) encode() (c mcap.Channel, isROS bool, err error) {
	text, err := json.Marshal(w)
	if err != nil {
		return c, false, err
	}
	c = mcap.Channel{Topic: w.Topic, MessageEncoding: cdrEncoding, Metadata: map[string]string{writerKey: string(text)}}
	_, isROS = rosTypeOf(w.Topic, w.TypeName)
	if isROS {
		c.Topic = shownName(w.Topic)
		c.Metadata[rosHashKey] = userdata.AnnouncedHash(w.QoS.UserData)
		c.Metadata[rosQoSKey], err = formatProfiles(&w.QoS)
	}
	return c, isROS, err
}

func decodeChannel(stored *mcap.Channel, s *schema) (*Channel, error) {
	c := &Channel{Topic: stored.Topic, TypeName: s.name, Encoding: stored.MessageEncoding, schema: s}
	if text, ours := stored.Metadata[writerKey]; ours {
		var w storedWriter
		if err := json.Unmarshal([]byte(text), &w); err != nil {
			return nil, fmt.Errorf("%w: the writer of %q: %w", ErrDamaged, stored.Topic, err)
		}
		c.Topic, c.TypeName, c.Keyed, c.Writer, c.QoS = w.Topic, w.TypeName, w.Keyed, w.GUID, w.QoS
		c.hashed = w.Hashed
		if w.BareKeys {
			c.keyLayout = cdr.BareKeys
		}
		return c, nil
	}
	topic, err := ros2.DDSTopic(stored.Topic)
	typeName, rosType := ros2.DDSType(rostype.FullName(s.name))
	if err != nil || !rosType {
		if t, err := s.compiled(); err == nil {
			c.Keyed = t.New().CDRType().Keyed
		}
		return c, nil
	}
	c.Topic, c.TypeName = topic, typeName
	c.QoS, err = parseProfiles(stored.Metadata[rosQoSKey])
	if err != nil {
		return nil, fmt.Errorf("%w: the QoS of %q: %w", ErrDamaged, stored.Topic, err)
	}
	c.QoS.UserData = typeHashData(userdata.AnnouncedHash(typeHashData(stored.Metadata[rosHashKey])))
	return c, nil
}
