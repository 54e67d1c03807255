package qosxml_test

import (
	"fmt"
	"log"

	"github.com/zdds-go/zdds/runtime/qosxml"
)

func Example() {
	profiles, err := qosxml.Load("testdata/plant.xml")
	if err != nil {
		log.Fatal(err)
	}
	q, ignored, err := profiles.Writer("Plant::State", "Valves")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(q.Reliability, q.Durability, q.History)
	for _, setting := range ignored {
		fmt.Println(setting)
	}
	// Output:
	// Reliable TransientLocal KeepLast(5)
	// testdata/plant.xml:10: datawriter_qos/batch is not honoured
}
