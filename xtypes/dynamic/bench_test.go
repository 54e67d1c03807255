package dynamic_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

const seq = "struct T { uint32 seq; @key uint32 keyval; sequence<octet> baggage; };"

var benchmarks = []struct{ name, source, value string }{
	{"small", seq, `{"seq": 123456, "baggage": "AAAAAA=="}`},
	{"imu", `struct V { double x, y, z; }; struct T { long sec; string frame; V a, b, c; double covariance[27]; };`,
		`{"frame": "imu_link", "a": {"x": 0.1234567, "y": -9.80665, "z": 1.0000001}, "b": {"x": 0.0123456789}}`},
	{"path", "struct P { string frame; double x, y, z; }; struct T { sequence<P> poses; };",
		`{"poses": [` + strings.Repeat(`{"frame": "map", "x": 1.25, "y": 3.1415926},`, 99) + `{}]}`},
	{"octets_1MiB", seq, `{"baggage": "` + base64.StdEncoding.EncodeToString(make([]byte, 1<<20)) + `"}`},
	{"floats_1MiB", "struct T { sequence<float> ranges; };", `{"ranges": [` + strings.Repeat("1.2345678,", 1<<18-1) + `0]}`},
	{"points_1MiB", "struct P { float x, y, z; }; struct T { sequence<P> points; };",
		`{"points": [` + strings.Repeat(`{"x": 1.2345678, "y": -20.5, "z": 0.031415},`, 1<<20/12) + `{}]}`},
}

// BenchmarkEcho decodes a payload and prints it as JSON, as zdds echo does.
func BenchmarkEcho(b *testing.B) {
	for _, c := range benchmarks {
		b.Run(c.name, func(b *testing.B) {
			v := valueOf(b, c.source, c.value)
			payload, _ := cdr.Marshal(v, cdr.XCDR1)
			var line []byte
			b.ReportAllocs()
			for b.Loop() {
				if err := cdr.Unmarshal(payload, v); err != nil {
					b.Fatal(err)
				}
				line, _ = v.AppendJSON(line[:0])
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	for _, c := range benchmarks {
		b.Run(c.name, func(b *testing.B) {
			v := valueOf(b, c.source, c.value)
			var payload []byte
			b.ReportAllocs()
			for b.Loop() {
				payload, _ = cdr.Format{Encoding: cdr.XCDR1}.Append(payload[:0], v)
			}
		})
	}
}
