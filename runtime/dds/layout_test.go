package dds_test

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/golden/vectors"
	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func TestLayout(t *testing.T) {
	value := vectors.TextWide{Body: "wide"}
	for _, layout := range []qos.Layout{qos.StandardLayout, qos.FastDDS2Layout, qos.FastDDS3Layout} {
		inLab(t, func(l *lab) {
			from, to := l.join(dds.Config{}), l.join(dds.Config{})
			payload := kit.Must(cdr.Format{Encoding: cdr.XCDR1, Dialect: cdr.Dialect(layout)}.Append(nil, &value))
			standard := string(payload) == string(kit.Must(cdr.Marshal(&value, cdr.XCDR1)))
			equal(l, standard, layout == qos.StandardLayout)
			raw := dds.RawType{Name: value.CDRType().Name}

			// A writer encodes in its layout and announces it.
			w := kit.Must(vectors.NewTextWideWriter(from, "announced", qos.Writer{Layout: layout, Representation: qos.XCDR1}))
			told := kit.Must(vectors.NewTextWideReader(to, "announced", qos.Reader{}))
			recorder := kit.Must(dds.NewRawReader(to, "announced", raw, qos.Reader{}))
			// A reader's layout holds whatever the writer announces.
			player := kit.Must(dds.NewRawWriter(from, "unannounced", raw, qos.Writer{}))
			knowing := kit.Must(vectors.NewTextWideReader(to, "unannounced", qos.Reader{Layout: layout}))
			l.settle()
			l.ok(w.Write(l.Context(), &value))
			l.ok(player.Write(l.Context(), &dds.Raw{Payload: payload}))

			var recorded dds.Raw
			kit.Must(recorder.Take(kit.Within(l, time.Second), &recorded))
			equal(l, recorded.Payload, payload)
			for _, r := range []*dds.Reader[vectors.TextWide]{told, knowing} {
				var got vectors.TextWide
				kit.Must(r.Take(kit.Within(l, time.Second), &got))
				equal(l, got, value)
			}
		})
	}
}
