package main

import (
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := dds.NewParticipant(dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host(), Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		w, err := dds.NewRawWriter(p, "t", dds.RawType{Name: "T"}, qos.SensorDataWriter())
		if err == nil {
			_, err = dds.NewRawReader(p, "t", dds.RawType{Name: "T"}, qos.Reader{Reliability: qos.Reliable})
		}
		if err == nil {
			err = w.Write(t.Context(), &dds.Raw{Payload: []byte{0, 1, 0, 0}})
		}
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		for path, want := range map[string]string{
			"/diagnosis":      "the writer offers BestEffort",
			"/diagnosis.json": `"Endpoint": "` + w.GUID().String(),
			"/stats":          `"Samples": 1`,
		} {
			page := httptest.NewRecorder()
			handler(p).ServeHTTP(page, httptest.NewRequest("GET", path, nil))
			if !strings.Contains(page.Body.String(), want) {
				t.Errorf("%s has no %q:\n%s", path, want, page.Body)
			}
		}
	})
}
