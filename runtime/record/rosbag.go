package record

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"
)

// bagVersion is that of Humble's metadata.yaml. Later releases read it too.
const bagVersion = 5

// A bagMetadata is rosbag2's list of a folder's files and topics, without which it does not open the folder.
type bagMetadata struct {
	Version           int         `yaml:"version"`
	Storage           string      `yaml:"storage_identifier"`
	Span              bagSpan     `yaml:",inline"`
	Topics            []*bagTopic `yaml:"topics_with_message_count"`
	CompressionFormat string      `yaml:"compression_format"`
	CompressionMode   string      `yaml:"compression_mode"`
	Paths             []string    `yaml:"relative_file_paths"`
	Files             []bagFile   `yaml:"files"`
}

type bagSpan struct {
	Start struct {
		Nanoseconds uint64 `yaml:"nanoseconds_since_epoch"`
	} `yaml:"starting_time"`
	Duration struct {
		Nanoseconds uint64 `yaml:"nanoseconds"`
	} `yaml:"duration"`
	Messages uint64 `yaml:"message_count"`
}

func bagSpanOf(start, end, messages uint64) (s bagSpan) {
	s.Start.Nanoseconds, s.Duration.Nanoseconds, s.Messages = start, end-start, messages
	return s
}

type bagFile struct {
	Path string  `yaml:"path"`
	Span bagSpan `yaml:",inline"`
}

type bagTopic struct {
	About struct {
		Name     string `yaml:"name"`
		Type     string `yaml:"type"`
		Encoding string `yaml:"serialization_format"`
		Profiles string `yaml:"offered_qos_profiles"`
	} `yaml:"topic_metadata"`
	Messages uint64 `yaml:"message_count"`
}

// describeBag gives a finished folder its metadata.yaml, if it has ROS topics.
func describeBag(folder string) error {
	r, err := Open(folder)
	if err != nil {
		return err
	}
	bag := bagMetadata{Version: bagVersion, Storage: "mcap"}
	bag.Topics, err = bagTopics(r.Channels)
	if err != nil || len(bag.Topics) == 0 {
		return err
	}
	if !r.Start.IsZero() {
		bag.Span = bagSpanOf(uint64(r.Start.UnixNano()), uint64(r.End.UnixNano()), 0)
	}
	for _, f := range r.Files {
		name := filepath.Base(f.Path)
		bag.Paths, bag.Files = append(bag.Paths, name), append(bag.Files, bagFile{name, bagSpanOf(f.start, f.end, f.samples)})
		bag.Span.Messages += f.samples
	}
	text, err := yaml.Marshal(map[string]bagMetadata{"rosbag2_bagfile_information": bag})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(folder, "metadata.yaml"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// bagTopics joins the writers of each ROS topic. It leaves out the other topics, which rosbag2 cannot publish.
func bagTopics(channels []*Channel) (topics []*bagTopic, err error) {
	byName := map[[2]string]*bagTopic{}
	for _, c := range channels {
		typeName, isROS := rosTypeOf(c.Topic, c.TypeName)
		if !isROS {
			continue
		}
		key := [2]string{c.Name(), typeName}
		t := byName[key]
		if t == nil {
			t = new(bagTopic)
			t.About.Name, t.About.Type, t.About.Encoding = c.Name(), typeName, c.Encoding
			byName[key], topics = t, append(topics, t)
		}
		profile, err := formatProfiles(&c.QoS)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(t.About.Profiles, profile) {
			t.About.Profiles += profile
		}
		t.Messages += c.Samples
	}
	return topics, nil
}
