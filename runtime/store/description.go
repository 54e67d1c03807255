package store

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// description says what a history holds. Its names in JSON are part of the format.
type description struct {
	Topic      string   `json:"topic"`
	Partitions []string `json:"partitions"`
	TypeName   string   `json:"type_name"`
	Keyed      bool     `json:"keyed"`
	// Raw marks the history of a writer with no type, whose keys are hashes.
	Raw     bool        `json:"raw"`
	XCDR1   bool        `json:"xcdr1"`
	Dialect cdr.Dialect `json:"dialect"`
	// Type is zero if the type has no TypeObjects. Objects are the complete ones of it and of all that it uses.
	Type    typeID       `json:"type"`
	Objects []typeObject `json:"objects"`
}

// typeID is a [typeobject.ID].
type typeID struct {
	Kind   typeobject.Kind `json:"kind"`
	Hash   [14]byte        `json:"hash"`
	Length int32           `json:"length"`
	Index  int32           `json:"index"`
}

type typeObject struct {
	ID     typeID `json:"id"`
	Object []byte `json:"object"`
}

func descriptionOf(w *durable.Writer) (*description, error) {
	d := &description{
		Topic: w.Topic, Partitions: w.Partitions, TypeName: w.Type.Name, Keyed: w.Type.Keyed,
		Raw: w.Scratch == nil, XCDR1: w.Format.Encoding == cdr.XCDR1, Dialect: w.Format.Dialect,
	}
	typ, err := typeobject.Load(w.Type)
	if errors.Is(err, typeobject.ErrNone) {
		return d, nil
	}
	if err != nil {
		return nil, err
	}
	d.Type = typeID(typ.Complete)
	for id, object := range typ.Objects {
		if id.Kind == typ.Complete.Kind {
			d.Objects = append(d.Objects, typeObject{typeID(id), object})
		}
	}
	return d, nil
}

func (d *description) model() (xtypes.Named, error) {
	objects := typeobject.Set{}
	for _, o := range d.Objects {
		objects[typeobject.ID(o.ID)] = o.Object
	}
	collector := typeobject.NewCollector(typeobject.ID(d.Type))
	if err := collector.Add(objects); err != nil {
		return nil, err
	}
	return collector.Model()
}

// fits says why a writer that d describes cannot take over a history.
func (d *description) fits(stored *description) error {
	switch {
	case d.Raw != stored.Raw:
		return errors.New("one of the two is a raw writer's")
	case d.Keyed != stored.Keyed:
		return errors.New("only one of the two has a key")
	case d.Objects == nil || stored.Objects == nil:
		if d.TypeName != stored.TypeName {
			return errors.New("one of the two is known by its name alone")
		}
		return nil
	case d.Type == stored.Type:
		return nil
	}
	from, err := stored.model()
	if err != nil {
		return err
	}
	to, err := d.model()
	if err != nil {
		return err
	}
	return xtypes.Assignable(to, from, xtypes.Consistency{XCDR1: stored.XCDR1, WideEnums: stored.Dialect != cdr.Standard})
}
