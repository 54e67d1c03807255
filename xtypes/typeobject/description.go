package typeobject

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// ErrNone is the error for a type that was generated without TypeObjects.
var ErrNone = errors.New("typeobject: the type has no TypeObjects")

// A Description is all that peers can learn about a type.
type Description struct {
	IDs
	// Objects holds both objects of the type and of all that it uses.
	Objects Set
	// Model is the type as a peer reads it from the complete objects.
	Model xtypes.Named
	// Information is the TypeInformation that discovery announces, little-endian.
	Information []byte
}

// IDs are the identifiers of a type's two objects. One that a peer does not announce is zero.
type IDs struct{ Minimal, Complete ID }

// Embed returns what generated code holds of t, for [cdr.Type]: the objects of t
// and of the typedefs and the like that it needs, and the structs, unions and
// enums that hold the rest. So the code grows only as the IDL does.
func (b *Builder) Embed(t xtypes.Named) (objects []byte, uses []xtypes.Named, err error) {
	return b.embed(t, func(used xtypes.Named) bool {
		kind := used.Kind()
		return (kind == xtypes.KindStruct || kind == xtypes.KindUnion || kind == xtypes.KindEnum) && !b.madeUp[used]
	})
}

// EmbedAll is [Builder.Embed] with the objects of all that t uses.
func (b *Builder) EmbedAll(t xtypes.Named) ([]byte, error) {
	objects, _, err := b.embed(t, func(xtypes.Named) bool { return false })
	return objects, err
}

func (b *Builder) embed(t xtypes.Named, elsewhere func(xtypes.Named) bool) (objects []byte, uses []xtypes.Named, err error) {
	if _, _, err := b.IDs(t); err != nil {
		return nil, nil, err
	}
	var embedded xt.Embedded
	seen := map[xtypes.Named]bool{t: true}
	for queue := []xtypes.Named{t}; len(queue) > 0; queue = queue[1:] {
		for k, id := range b.built[queue[0]].ids {
			embedded.Entries = append(embedded.Entries, xt.Entry{Type: id.wire(), Body: b.built[queue[0]].objects[k].Body()})
		}
		for _, used := range b.uses(queue[0]) {
			if !seen[used] && elsewhere(used) {
				uses = append(uses, used)
			} else if !seen[used] {
				queue = append(queue, used)
			}
			seen[used] = true
		}
	}
	objects, err = encode(&embedded)
	return objects, uses, err
}

// Load returns the description of a generated or dynamic type.
func Load(t *cdr.Type) (*Description, error) {
	if t.TypeObjects == "" {
		return nil, ErrNone
	}
	d, err := load(t)
	if err != nil {
		return nil, fmt.Errorf("typeobject: load %q: %w", t.Name, err)
	}
	return d, nil
}

func load(t *cdr.Type) (*Description, error) {
	var roots []ID
	all, seen := Set{}, map[*cdr.Type]bool{t: true}
	for queue := []*cdr.Type{t}; len(queue) > 0; queue = queue[1:] {
		var embedded xt.Embedded
		if err := decode([]byte(queue[0].TypeObjects), false, &embedded); err != nil {
			return nil, fmt.Errorf("the objects of %q: %w", queue[0].Name, err)
		}
		for i := range embedded.Entries {
			id, _ := hashedID(&embedded.Entries[i].Type)
			all[id], roots = NewObject(embedded.Entries[i].Body, false), append(roots, id)
		}
		for _, m := range queue[0].Uses {
			if used := m.CDRType(); !seen[used] {
				seen[used], queue = true, append(queue, used)
			}
		}
	}
	if len(roots) < len(kinds) {
		return nil, ErrNone
	}
	d := &Description{IDs: IDs{roots[0], roots[1]}, Objects: all}
	var err error
	if d.Model, err = all.model(d.Complete); err != nil {
		return nil, err
	}
	d.Information, err = encode(&xt.TypeInformation{Minimal: all.closure(d.Minimal), Complete: all.closure(d.Complete)})
	return d, err
}

// maxListed is how many dependencies a TypeInformation lists. It must fit in a
// discovery parameter, and the objects themselves lead to the others.
const maxListed = 512

func (s Set) closure(root ID) xt.Closure {
	var listed []xt.Sized
	seen := map[ID]bool{root: true}
	for queue := []ID{root}; len(queue) > 0; queue = queue[1:] {
		listed = append(listed, xt.Sized{Type: queue[0].wire(), Size: uint32(len(s[queue[0]]))})
		uses, _ := s[queue[0]].Uses() // they are the Builder's own
		for _, id := range uses {
			if !seen[id] {
				seen[id], queue = true, append(queue, id)
			}
		}
	}
	return xt.Closure{Root: listed[0], DependencyCount: int32(len(listed) - 1), Dependencies: listed[1:min(len(listed), 1+maxListed)]}
}

// ParseInformation returns the identifiers in a peer's TypeInformation.
func ParseInformation(data []byte, bigEndian bool) (IDs, error) {
	var info xt.TypeInformation
	if err := decode(data, bigEndian, &info); err != nil {
		return IDs{}, fmt.Errorf("typeobject: %w", err)
	}
	var ids [len(kinds)]ID
	for k, closure := range []*xt.Closure{&info.Minimal, &info.Complete} {
		if id, _ := hashedID(&closure.Root.Type); id.valid() && id.Kind == kinds[k] {
			ids[k] = id
		}
	}
	if ids == [len(kinds)]ID{} {
		return IDs{}, errors.New("typeobject: the TypeInformation identifies no type")
	}
	return IDs{ids[0], ids[1]}, nil
}
