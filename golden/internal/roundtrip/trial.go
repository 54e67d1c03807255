package roundtrip

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// A Trial is what a test that has a type's model asks of the program that has its code.
type Trial struct {
	// Complete is the hash that the embedded TypeObjects must have, if there are any.
	Complete string
	Values   []Value
}

// A Value is a value to [Check], and the [Digest] that it must have, if that is known.
type Value struct {
	JSON   json.RawMessage
	Digest string
}

// Digest sums up m's key hash and its payloads in every format.
func Digest(m cdr.Message) string {
	h := sha256.New()
	hash, err := cdr.KeyHash(m)
	fmt.Fprint(h, hash, err)
	for _, f := range Formats() {
		payload, err := f.Append(nil, m)
		h.Write(payload)
		fmt.Fprint(h, err)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// Main runs the trials in a JSON file, one for each type, and exits.
func Main(path string, types []cdr.Message) {
	var trials []Trial
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &trials)
	}
	if err != nil {
		log.Fatal(err)
	}
	status := 0
	for i, m := range types {
		if err := trials[i].run(m); err != nil {
			log.Printf("%s: %.1000v", m.CDRType().Name, err)
			status = 1
		}
	}
	os.Exit(status)
}

func (t Trial) run(m cdr.Message) error {
	if t.Complete != "" {
		desc, err := typeobject.Load(m.CDRType())
		if err != nil {
			return err
		}
		if desc.Complete.String() != t.Complete {
			return fmt.Errorf("its hash is %v, and -list gives %s", desc.Complete, t.Complete)
		}
	}
	used := New(m)
	for _, v := range t.Values {
		if err := Check(used, v.JSON); err != nil {
			return fmt.Errorf("%.300s: %w", v.JSON, err)
		}
		if v.Digest != "" && Digest(used) != v.Digest { // Check has left the value in used
			return fmt.Errorf("%.300s: dynamic data has other bytes", v.JSON)
		}
	}
	return nil
}
