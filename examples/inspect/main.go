// Inspect shows how a program can serve its participant's figures and diagnosis over HTTP.
// It listens on localhost only, since both tell much about the network.
//
//	go run ./examples/inspect
//	curl localhost:8080/diagnosis
//	curl localhost:8080/stats
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

func main() {
	port := flag.Int("port", 8080, "HTTP `port` on localhost")
	topic := flag.String("topic", "Square", "`name` of a keyed topic to watch, so that there is something to show")
	typeName := flag.String("type", "ShapeType", "`name` of its type")
	flag.Parse()
	if err := serve(*port, *topic, *typeName); err != nil {
		log.Fatal(err)
	}
}

func serve(port int, topic, typeName string) error {
	p, err := dds.NewParticipant(dds.Config{Name: "inspect"})
	if err != nil {
		return err
	}
	defer p.Close()
	r, err := dds.NewRawReader(p, topic, dds.RawType{Name: typeName, Keyed: true}, qos.SensorDataReader())
	if err != nil {
		return err
	}
	r.OnSample(func(*dds.Raw, dds.SampleInfo) {})

	server := &http.Server{Addr: fmt.Sprint("127.0.0.1:", port), Handler: handler(p), ReadHeaderTimeout: 10 * time.Second}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, func() { _ = server.Close() })
	log.Printf("see http://%[1]s/diagnosis and http://%[1]s/stats", server.Addr)
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// handler is the part to copy into a program of your own.
func handler(p *dds.Participant) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /diagnosis", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8") // peers chose some of the text
		fmt.Fprint(w, p.Diagnose())
	})
	mux.HandleFunc("GET /diagnosis.json", asJSON(p.Diagnose))
	mux.HandleFunc("GET /stats", asJSON(p.Stats))
	return mux
}

func asJSON[T any](snapshot func() T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(snapshot()); err != nil {
			log.Print(err)
		}
	}
}
