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
	d.Model, err = all.model(d.Complete)
	if err != nil {
		return nil, err
	}
	d.Information, err = encode(&xt.TypeInformation{Minimal: all.closure(d.Minimal), Complete: all.closure(d.Complete)})
	return d, err
}
