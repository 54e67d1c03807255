// Quickstart sends its argument as a note. With no argument, it waits for a note and prints it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

//go:generate go tool zddsgen note.idl

func main() {
	ctx := context.Background()
	p, err := dds.NewParticipant(dds.Config{})
	check(err)
	defer p.Close()

	if len(os.Args) > 1 {
		w, err := NewNoteWriter(p, "Notes", qos.Writer{})
		check(err)
		check(w.WaitMatched(ctx, 1))
		check(w.Write(ctx, &Note{Author: "me", Text: os.Args[1]}))
		check(w.WaitAcked(ctx))
		return
	}
	r, err := NewNoteReader(p, "Notes", qos.Reader{})
	check(err)
	for s, err := range r.Samples(ctx) {
		check(err)
		if s.Info.Valid { // otherwise it only tells that an author has left or come back
			fmt.Println(s.Value.Author, "says", s.Value.Text)
			return
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
