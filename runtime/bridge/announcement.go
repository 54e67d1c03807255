package bridge

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// An announcement describes a source: a writer, or a ROS service. The server keeps the last of each.
type announcement struct {
	Version int
	// Gone says that the source has ended. Its samples may still be on their way.
	Gone bool `json:",omitempty"`
	// Run is that of the source's messages.
	Run    uint64   `json:",string"`
	Writer dds.GUID `json:",omitzero"`

	TypeName string
	Keyed    bool        `json:",omitempty"`
	Type     *typeOnWire `json:",omitempty"`
	QoS      qos.Writer  `json:",omitzero"`
	// ReplyTypeName is set for a service, whose TypeName is that of its requests.
	ReplyTypeName string `json:",omitempty"`
}

func parseAnnouncement(data []byte) (*announcement, error) {
	var versioned struct{ Version int }
	if err := json.Unmarshal(data, &versioned); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	if err := checkVersion(versioned.Version); err != nil {
		return nil, err
	}
	a := new(announcement)
	if err := json.Unmarshal(data, a); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	return a, nil
}

// class says how the source's samples travel.
func (a *announcement) class() string {
	switch {
	case a.QoS.Reliability == qos.BestEffort:
		return classBestEffort
	case a.QoS.Durability != qos.Volatile:
		return classDurable
	}
	return classReliable
}

// kind starts the id of a source. Writers of one kind take each other's place as they come and go,
// so that the streams do not grow with each restart. It covers what gives a sample its meaning.
func (a *announcement) kind() string {
	var root typeobject.ID
	if a.Type != nil {
		root = a.Type.Root
	}
	q := &a.QoS
	text := fmt.Appendf(nil, "%q %v %v %v %q %v %v", a.TypeName, a.Keyed, root, a.class(), q.Partitions, q.Representation, q.Layout)
	return fmt.Sprintf("%.6x", sha256.Sum256(text))
}

// typeOnWire is a type's complete TypeObjects.
type typeOnWire struct {
	Root    typeobject.ID
	Objects []typeObject
}

type typeObject struct {
	ID     typeobject.ID
	Object typeobject.Object
}

func describeType(t *dynamic.Type) (*typeOnWire, error) {
	d, err := typeobject.Load(t.New().CDRType())
	if err != nil {
		return nil, err
	}
	described := &typeOnWire{Root: d.Complete}
	for id, object := range d.Objects {
		if id.Kind == typeobject.Complete {
			described.Objects = append(described.Objects, typeObject{id, object})
		}
	}
	slices.SortFunc(described.Objects, func(a, b typeObject) int { return strings.Compare(a.ID.String(), b.ID.String()) })
	return described, nil
}

// load checks the objects as it would a peer's.
func (t *typeOnWire) load() (*dynamic.Type, error) {
	objects := make(typeobject.Set)
	for _, o := range t.Objects {
		objects[o.ID] = o.Object
	}
	collector := typeobject.NewCollector(t.Root)
	if err := collector.Add(objects); err != nil {
		return nil, err
	}
	if missing := collector.Missing(); len(missing) > 0 {
		return nil, fmt.Errorf("the TypeObject %v is missing", missing[0])
	}
	model, err := collector.Model()
	if err != nil {
		return nil, err
	}
	return dynamic.NewType(model)
}
