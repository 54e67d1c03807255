// Perfreader prints the numbers of five of ddsperf's samples. Its type is generated from what zdds type prints.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

func main() {
	p, err := dds.NewParticipant(dds.Config{})
	check(err)
	defer p.Close()
	r, err := NewKeyedSeqReader(p, "DDSPerfRDataKS", qos.Reader{})
	check(err)
	for range 5 {
		var sample KeyedSeq
		_, err := r.Take(context.Background(), &sample)
		check(err)
		fmt.Println(sample.Seq)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
