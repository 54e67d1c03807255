// Package typeobject converts between the xtypes model and TypeObjects, the form
// in which types travel between participants (XTypes 1.3, 7.3.4).
//
// A [Builder] makes the objects, with the same hashes as Cyclone DDS 11.0.1.
// zddsgen embeds them, and [Load] reads them back. A [Collector] gathers a
// peer's objects, which are untrusted, and turns them into the model.
package typeobject

import (
	"crypto/md5"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// MaxSize is how many bytes the objects of a peer's type may take, with all that it uses.
const MaxSize = 2 << 20

// The other limits on one type, with all that it uses, when it is read from TypeObjects.
const (
	maxObjects = 4096
	maxDepth   = 256     // of declared types within each other
	maxParts   = 100_000 // members, inherited ones each time, labels, literals and collections
	// maxAnonymous is how deeply anonymous collections may nest.
	maxAnonymous = 32
	maxDims      = 32 // of one array
)

// ErrLimit is wrapped by the error for a type that is past one of these limits.
var ErrLimit = errors.New("past a limit")

var errTooDeep = fmt.Errorf("%w: types nest more than %d deep", ErrLimit, maxDepth)

// Kind says which of a type's two objects is meant.
type Kind uint8

// The kinds of object.
const (
	Minimal  = Kind(xt.EquivMinimal)  // what assignability needs; names are hashed
	Complete = Kind(xt.EquivComplete) // with names and annotations
)

// ID identifies a declared type by the hash of its object.
type ID struct {
	Kind Kind
	Hash [14]byte
	// Types that refer to each other share one hash. Length is their number, or 0
	// for any other type. Index counts them from 1; 0 means the whole group.
	Length, Index int32
}

// String returns the hash in hex, followed by ":length:index" for a recursive type.
func (id ID) String() string {
	if id.Length == 0 {
		return hex.EncodeToString(id.Hash[:])
	}
	return fmt.Sprintf("%x:%d:%d", id.Hash, id.Length, id.Index)
}

// Group returns the identifier of a recursive type's group, and any other as it is.
func (id ID) Group() ID {
	id.Index = 0
	return id
}

// Members yields the types of id's group, or id alone if it is not recursive.
func (id ID) Members() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for i := range max(id.Length, 1) {
			id.Index = min(i+1, max(id.Length, 0))
			if !yield(id) {
				return
			}
		}
	}
}

func (id ID) valid() bool {
	return (id.Kind == Minimal || id.Kind == Complete) && id.Length <= maxDepth &&
		(id.Length == 0 || 1 <= id.Index && id.Index <= id.Length)
}

func (id ID) wire() xt.Identifier {
	if id.Length != 0 {
		return xt.NewIdentifierComponent(xt.Component{Equiv: xt.Kind(id.Kind), Hash: id.Hash, Length: id.Length, Index: id.Index})
	}
	return labelled(xt.NewIdentifierHash(id.Hash), xt.Kind(id.Kind))
}

func labelled(id xt.Identifier, kind xt.Kind) xt.Identifier {
	id.SetDiscriminator(kind)
	return id
}

// hashedID returns the ID in an identifier, unless that describes its type by itself.
func hashedID(id *xt.Identifier) (ID, bool) {
	if c, ok := id.Component(); ok {
		return ID{Kind(c.Equiv), c.Hash, c.Length, c.Index}, true
	}
	if hash, ok := id.Hash(); ok {
		return ID{Kind: Kind(id.Discriminator()), Hash: hash}, true
	}
	return ID{}, false
}

// An Object is a TypeObject as it is hashed: little-endian XCDR2, led by its length.
type Object []byte

// A Set holds objects by their identifiers.
type Set map[ID]Object

const lengthSize = 4

// NewObject returns the object whose bytes after the length are body. It is nil
// for a big-endian body that is malformed.
func NewObject(body []byte, bigEndian bool) Object {
	if !bigEndian {
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...)
	}
	return reencode(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...), true)
}

// reencode returns an object in the form that is hashed, or nil if it is malformed.
func reencode(data []byte, bigEndian bool) Object {
	var decoded xt.TypeObject
	if decode(data, bigEndian, &decoded) != nil {
		return nil
	}
	object, _ := encode(&decoded)
	return object
}

// Body returns the bytes after o's length.
func (o Object) Body() []byte { return o[lengthSize:] }

// hashObjects returns the hash of one object, or of a recursive group's objects.
func hashObjects(objects []Object, recursive bool) [14]byte {
	var data []byte
	if recursive {
		data = binary.LittleEndian.AppendUint32(data, uint32(len(objects)))
	}
	for _, o := range objects {
		data = append(append(data, make([]byte, -len(data)&3)...), o...)
	}
	sum := md5.Sum(data)
	return [14]byte(sum[:])
}

// encode returns m as little-endian XCDR2 with no payload header or padding.
func encode(m cdr.Message) ([]byte, error) {
	payload, err := cdr.Marshal(m, cdr.XCDR2)
	if err != nil {
		return nil, err
	}
	return slices.Clip(payload[4 : len(payload)-int(payload[3])]), nil
}

// decode is the reverse of encode, for either byte order.
func decode(data []byte, bigEndian bool, m cdr.Message) error {
	const finalXCDR2 = 7 // the little-endian encapsulation id; each further extensibility adds 2
	id := finalXCDR2 + 2*byte(m.CDRType().Extensibility)
	if bigEndian {
		id--
	}
	return cdr.Unmarshal(append([]byte{0, id, 0, 0}, data...), m)
}
