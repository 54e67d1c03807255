package typeobject

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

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
