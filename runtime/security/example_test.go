package security_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

// A participant may do only what its permissions name. A deployed program gets its plugin from [security.Load].
func Example() {
	authority := must(keystore.NewAuthority(keystore.Options{}))
	files := must(authority.Issue(keystore.Participant{Name: "listener", Subscribe: []string{"Greetings"}}))
	p := must(dds.NewParticipant(dds.Config{
		Security: must(security.New(files)),
		Network:  ddstest.NewNetwork(ddstest.Config{}).Host(),
	}))
	defer p.Close()

	_, err := hello.NewGreetingReader(p, "Greetings", qos.Reader{})
	fmt.Println("may read:", err == nil)
	_, err = hello.NewGreetingWriter(p, "Greetings", qos.Writer{})
	fmt.Println("may not write:", errors.Is(err, dds.ErrDenied))
	// Output:
	// may read: true
	// may not write: true
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
