package ddsmetrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddsmetrics"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func Example() {
	p := kit.Must(dds.NewParticipant(dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host()}))
	defer p.Close()
	kit.Must(kit.NewReadingReader(p, "readings", qos.Reader{}))

	registry := prometheus.NewRegistry()
	registry.MustRegister(ddsmetrics.NewCollector(p))
	http.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))

	for _, e := range p.EndpointStats() {
		fmt.Println(e.Topic, e.Samples, e.Drops[dds.DropLost])
	}
	// Output: readings 0 0
}

// scraping runs a test with a function that scrapes a participant, and wants some lines.
func scraping(t *testing.T, test func(t *testing.T, p *dds.Participant, scrape func(want ...string) string)) {
	synctest.Test(t, func(t *testing.T) {
		p, registry := kit.Join(t, dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host()}), prometheus.NewPedanticRegistry()
		registry.MustRegister(ddsmetrics.NewCollector(p))
		test(t, p, func(want ...string) string {
			t.Helper()
			page := httptest.NewRecorder()
			promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
			for _, line := range want {
				if !strings.Contains(page.Body.String(), line+"\n") {
					t.Errorf("no %s in:\n%.3000s", line, page.Body)
				}
			}
			return page.Body.String()
		})
	})
}

func TestCountersOutliveAnEndpoint(t *testing.T) {
	scraping(t, func(t *testing.T, p *dds.Participant, scrape func(...string) string) {
		const topic = "a\"\xff"
		w := kit.Must(kit.NewReadingWriter(p, topic, qos.Writer{}))
		first := kit.Must(kit.NewReadingReader(p, topic, qos.Reader{History: qos.KeepLast(1)}))
		second := kit.Must(kit.NewReadingReader(p, topic, qos.Reader{}))
		kit.Check(t, w.WaitMatched(t.Context(), 2))
		for range 3 {
			kit.Check(t, w.Write(t.Context(), &kit.Reading{}))
			kit.Check(t, w.WaitAcked(t.Context()))
		}
		const readers = `kind="reader",topic="a\"` + "\uFFFD" + `"} `
		counters := []string{
			`zdds_samples_total{` + readers + "6", `zdds_drops_total{cause="replaced_before_taken",` + readers + "2",
			`zdds_participant_drops_total{cause="replaced_before_taken"} 2`,
		}
		scrape(append(counters, `zdds_queued_samples{`+readers+"4", `zdds_endpoints{`+readers+"2")...)
		kit.Check(t, first.Close())
		scrape(append(counters, `zdds_queued_samples{`+readers+"3", `zdds_endpoints{`+readers+"1")...)
		kit.Check(t, second.Close())
		if page := scrape(counters[2]); strings.Contains(page, `kind="reader"`) {
			t.Errorf("series outlive their endpoints:\n%s", page)
		}
	})
}

func TestLabelsAreBounded(t *testing.T) {
	scraping(t, func(t *testing.T, p *dds.Participant, scrape func(...string) string) {
		for i := range 1005 {
			kit.Must(dds.NewRawReader(p, fmt.Sprint("topic", i), dds.RawType{Name: "T"}, qos.Reader{}))
		}
		if n := strings.Count(scrape(`zdds_endpoints{kind="reader",topic=""} 5`), "\nzdds_endpoints{"); n != 1001 {
			t.Errorf("%d series", n)
		}
	})
}
