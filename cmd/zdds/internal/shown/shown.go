// Package shown words names and numbers as all of the tool's commands do.
package shown

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// Topic returns a topic's ROS name, if it has one.
func Topic(name string) string {
	ros, _ := ros2.ROSTopic(name)
	return cmp.Or(ros, name)
}

// Type returns a type's ROS name, if it has one.
func Type(name string) string {
	ros, _ := ros2.ROSType(name)
	return cmp.Or(ros, name)
}

// Program names the program of a participant, as far as it tells.
func Program(p dds.ParticipantInfo) string {
	const fastDDSDefault = "RTPSParticipant"
	return cmp.Or(strings.TrimPrefix(p.Name, fastDDSDefault), path.Base(cmp.Or(p.Program, p.VendorName)))
}

// Process adds the process id to [Program], if the participant tells it.
func Process(p dds.ParticipantInfo) string {
	name := Program(p)
	if p.ProcessID != 0 {
		name += fmt.Sprintf(", pid %d", p.ProcessID)
	}
	return name
}

// Counted gives such as "1 sample" or "2 samples".
func Counted[N int | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Joined puts commas between the items.
func Joined[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}

// Abridged quotes the first of some names.
func Abridged(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%q", names)
}

// A Note tells the user something besides a command's output.
type Note func(format string, args ...any)
