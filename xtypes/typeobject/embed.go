package typeobject

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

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
