package dds_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/golden/vectors"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// An evolution is what Cyclone DDS did with a writer and a reader of different types.
type evolution struct {
	Case                string
	Assignable, Dropped bool
	WriterValue         json.RawMessage `json:"writer_value"`
	ReaderValue         json.RawMessage `json:"reader_value"`
}

var evolutions = map[string]func(*testing.T, evolution){
	"Appended":        evolve[vectors.EvoAppendedW, vectors.EvoAppendedR],
	"Shorter":         evolve[vectors.EvoShorterW, vectors.EvoShorterR],
	"FinalGrown":      evolve[vectors.EvoFinalGrownW, vectors.EvoFinalGrownR],
	"Inserted":        evolve[vectors.EvoInsertedW, vectors.EvoInsertedR],
	"Reordered":       evolve[vectors.EvoReorderedW, vectors.EvoReorderedR],
	"Renamed":         evolve[vectors.EvoRenamedW, vectors.EvoRenamedR],
	"Disjoint":        evolve[vectors.EvoDisjointW, vectors.EvoDisjointR],
	"KindChanged":     evolve[vectors.EvoKindChangedW, vectors.EvoKindChangedR],
	"Widened":         evolve[vectors.EvoWidenedW, vectors.EvoWidenedR],
	"KeyAdded":        evolve[vectors.EvoKeyAddedW, vectors.EvoKeyAddedR],
	"BoundFits":       evolve[vectors.EvoBoundFitsW, vectors.EvoBoundFitsR],
	"BoundExceeded":   evolve[vectors.EvoBoundExceededW, vectors.EvoBoundExceededR],
	"ArrayResized":    evolve[vectors.EvoArrayResizedW, vectors.EvoArrayResizedR],
	"ElementGrown":    evolve[vectors.EvoElementGrownW, vectors.EvoElementGrownR],
	"MadeOptional":    evolve[vectors.EvoMadeOptionalW, vectors.EvoMadeOptionalR],
	"MustUnderstand":  evolve[vectors.EvoMustUnderstandW, vectors.EvoMustUnderstandR],
	"BranchAdded":     evolve[vectors.EvoBranchAddedW, vectors.EvoBranchAddedR],
	"BranchUnknown":   evolve[vectors.EvoBranchUnknownW, vectors.EvoBranchUnknownR],
	"LiteralsRenamed": evolve[vectors.EvoLiteralsRenamedW, vectors.EvoLiteralsRenamedR],
	"EnumDefault":     evolve[vectors.EvoEnumDefaultW, vectors.EvoEnumDefaultR],
	"Flattened":       evolve[vectors.EvoFlattenedW, vectors.EvoFlattenedR],
	"Aliased":         evolve[vectors.EvoAliasedW, vectors.EvoAliasedR],
	"HashOrder":       evolve[vectors.EvoHashOrderW, vectors.EvoHashOrderR],
}

func TestTypesEvolveAsInCyclone(t *testing.T) {
	for _, c := range typetest.Lines[evolution](t, "evolution.jsonl") {
		t.Run(c.Case, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { evolutions[c.Case](t, c) }) })
	}
}

func evolve[W, R any, PW dds.Message[W], PR dds.Message[R]](t *testing.T, c evolution) {
	_, a, b := typedPair(t)
	w := kit.Must(dds.NewWriter[W, PW](a, "t", qos.Writer{}))
	r := kit.Must(dds.NewReader[R, PR](b, "t", qos.Reader{}))
	ctx := kit.Within(t, time.Second)
	for _, err := range []error{w.WaitMatched(ctx, 1), r.WaitMatched(ctx, 1)} {
		if c.Assignable != (err == nil) || err != nil && !strings.Contains(err.Error(), "cannot be read from the writer's") {
			t.Fatalf("got %v, want assignable = %v", err, c.Assignable)
		}
	}
	if !c.Assignable {
		return
	}
	var sent W
	var got, want R
	kit.Check(t, json.Unmarshal(c.WriterValue, &sent))
	kit.Check(t, json.Unmarshal(c.ReaderValue, &want))
	kit.Check(t, w.Write(ctx, &sent))
	kit.Check(t, w.WaitAcked(ctx))
	if lost := r.Status().SamplesLost; (lost == 1) != c.Dropped {
		t.Errorf("%d samples are reported lost before any is taken", lost)
	}
	if _, taken := r.TryTake(&got); taken == c.Dropped || taken && !bytes.Equal(kit.Must(json.Marshal(got)), kit.Must(json.Marshal(want))) {
		t.Errorf("got %+v, taken = %v; want %s", got, taken, c.ReaderValue)
	}
}
