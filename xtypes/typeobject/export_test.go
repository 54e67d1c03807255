package typeobject

import "github.com/zdds-go/zdds/xtypes"

var Describe = describe

// ModelOfUnchecked reads an object that may use the known ones, or itself by the hash of all zeros.
func ModelOfUnchecked(object Object, known Set) (xtypes.Named, error) {
	id := ID{Kind: Complete}
	if body := object.Body(); len(body) > 0 {
		id.Kind = Kind(body[0])
	}
	known[id] = object
	defer delete(known, id)
	return known.model(id)
}
