package dynamic_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// JSON becomes a payload, by a type that is compiled at run time.
func Example() {
	files := fstest.MapFS{"point.idl": {Data: []byte("struct Point { short x; short y; };")}}
	program, err := idl.Load([]string{"point.idl"}, idl.Options{FS: files})
	if err != nil {
		log.Fatal(err)
	}
	typ, err := dynamic.NewType(program.Lookup("Point").Type)
	if err != nil {
		log.Fatal(err)
	}
	v := typ.New()
	if err := v.UnmarshalJSON([]byte(`{"y": 2}`)); err != nil {
		log.Fatal(err)
	}
	payload, err := cdr.Marshal(v, cdr.XCDR1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v is % x\n", v, payload)
	// Output: {"x":0,"y":2} is 00 01 00 00 00 00 02 00
}
