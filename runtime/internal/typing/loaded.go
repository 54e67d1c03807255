package typing

import (
	"runtime"
	"sync"
	"weak"

	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// loaded maps a weak.Pointer[cdr.Type] to its *typeobject.Description, which nothing changes.
// An entry goes with its type, since a tool may make dynamic ones without end.
var loaded sync.Map

// load decodes a type's objects once, however many endpoints have it.
func load(t *cdr.Type) (*typeobject.Description, error) {
	key := weak.Make(t)
	if d, ok := loaded.Load(key); ok {
		return d.(*typeobject.Description), nil
	}
	d, err := typeobject.Load(t)
	if err == nil {
		loaded.Store(key, d)
		runtime.AddCleanup(t, func(key weak.Pointer[cdr.Type]) { loaded.Delete(key) }, key)
	}
	return d, err
}
