package typing_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

func TestTypePastALimitIsCountedAndLoggedOnce(t *testing.T) {
	var members strings.Builder
	for i := range typeobject.MaxSize / 250 {
		fmt.Fprintf(&members, "long m%0250d;\n", i)
	}
	typeOf := func(members string) *dynamic.Type {
		return kit.Must(dynamic.NewType(typetest.Compile(t, "@appendable struct T { long a; "+members+" };")["T"]))
	}
	small, huge := typeOf(""), typeOf(members.String())

	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		n := ddstest.NewNetwork(ddstest.Config{})
		p := kit.Join(t, dds.Config{Network: n.Host(), Logger: slog.New(slog.NewTextHandler(&log, nil))})
		r := kit.Must(dds.NewDynamicReader(p, "t", small, qos.Reader{}))
		var w *dds.Writer[dynamic.Value]
		for range 2 {
			w = kit.Must(dds.NewDynamicWriter(kit.Join(t, dds.Config{Network: n.Host()}), "t", huge, qos.Writer{}))
		}
		kit.Check(t, r.WaitMatched(kit.Within(t, time.Second), 2)) // by name, and with no wait for a timeout
		if got := p.Stats().Drops["type_lookup_limit"]; got != 2 {
			t.Errorf("counted %d", got)
		}
		if _, err := p.FetchEndpointType(kit.Within(t, time.Second), w.GUID()); !errors.Is(err, typeobject.ErrLimit) {
			t.Errorf("got %v", err)
		}
		synctest.Wait()
		if text := log.String(); strings.Count(text, "cannot be fetched") != 1 || !strings.Contains(text, "type_lookup_limit") {
			t.Errorf("logged %s", text)
		}
	})
}

func TestTypeIsKeptOnlyWhileAnEndpointHasIt(t *testing.T) {
	typ := kit.Must(dynamic.NewType(typetest.Compile(t, "struct T { long a; };")["T"]))
	id := kit.Must(typeobject.Load(typ.New().CDRType())).Complete

	synctest.Test(t, func(t *testing.T) {
		p := kit.Join(t, dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host()})
		expect := func(when string, kept bool) {
			t.Helper()
			if _, err := p.FetchTypeByID(kit.Within(t, time.Second), p.GUID(), id); (err == nil) != kept {
				t.Errorf("%s, fetching the type gives the error %v", when, err)
			}
		}
		if _, err := dds.NewDynamicReader(p, "t", typ, qos.Reader{Filter: qos.Where("b = 1")}); err == nil {
			t.Fatal("a filter on a member that the type lacks was accepted")
		}
		expect("after a reader was refused", false)

		r := kit.Must(dds.NewDynamicReader(p, "t", typ, qos.Reader{}))
		w := kit.Must(dds.NewDynamicWriter(p, "t", typ, qos.Writer{}))
		kit.Check(t, w.SetQoS(qos.Writer{Strength: 1}))
		kit.Check(t, r.Close())
		expect("while a writer has it", true)
		kit.Check(t, w.Close())
		expect("after the last endpoint has closed", false)
	})
}
