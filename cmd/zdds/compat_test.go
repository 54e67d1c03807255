package main

import (
	"testing"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/runtime/ddstest"
)

func TestCompatJudgesEachTypeBothWays(t *testing.T) {
	for _, c := range []struct {
		before, after string
		status        int
		want          string
	}{
		{"struct A { long x; };", "typedef long L; struct A { L x; }; struct B { long y; };", 0, "A: same\nB: added\n"},
		{"@appendable struct A { long x; };", "@appendable struct A { long x; long y; };", 0, "A: compatible\n  new reads old\n  old reads new\n"},
		{"module v1 { struct A { long x; }; };", "module v2 { struct A { long x; }; };", 0, "v2::A (was v1::A): same\n"},
		{"struct A { long x; }; @nested struct N { long x; }; struct B { long x; };", "struct A { long x; };", exit.Problems, "A: same\nB: removed\n"},
		{
			"@nested struct P { float x; }; struct A { sequence<P> points; };", "@nested struct P { double x; }; struct A { sequence<P> points; };", exit.Problems,
			"A: incompatible\n  new cannot read old: member points[].x is double in the reader and float in the writer\n" +
				"  old cannot read new: member points[].x is float in the reader and double in the writer\n",
		},
		{
			"@appendable struct A { @key string<8> id; };", "@appendable struct A { @key string<9> id; };", exit.Problems,
			"A: incompatible\n  new reads old\n  old cannot read new: member id is bounded by 8 in the reader and bounded by 9 in the writer\n",
		},
		{
			"@appendable enum E { X }; @appendable struct A { E e; string<8> s; };", "@appendable enum E { X, Y }; @appendable struct A { E e; string s; };", 0,
			"A: compatible\n  new reads old\n  old reads new, but may drop samples: Y of E is in the writer only; " +
				"member s is bounded by 8 in the reader and unbounded in the writer\n",
		},
		// A final type is written in XCDR1, where an appendable one has the same bytes. The other way it is XCDR2.
		{
			"@final struct A { long x; };", "@appendable struct A { long x; };", exit.Problems,
			"A: incompatible\n  new reads old\n  old cannot read new: the type is final in the reader and appendable in the writer\n",
		},
		{
			"struct A { long x; };", "@data_representation(XCDR2) struct A { long x; };", exit.Problems,
			"A: incompatible\n  new cannot read old: the reader's @data_representation does not allow the writer's encoding\n  old reads new\n",
		},
	} {
		inLab(t, ddstest.Config{}, func(l lab) {
			dir, _ := l.file("nested/types.idl", c.before)
			_, file := l.file("types.idl", c.after)
			if got := l.start("compat", dir, file).ends(c.status); got != c.want {
				l.Errorf("from %s to %s:\n%s", c.before, c.after, got)
			}
		})
	}
}

func TestCompatTakesROSPackagesAndFlags(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		before, _ := l.file("arm_msgs/msg/Joint.msg", "float64 angle")
		after, _ := l.file("arm_msgs/msg/Joint.msg", "float64 angle\nfloat64 effort")
		l.start("compat", before, after, "--json").ends(exit.Problems,
			`{"type":"arm_msgs::msg::Joint","verdict":"incompatible","new_reads_old":{"ok":false,"reason":"member effort is in the reader only`)

		_, short := l.file("a.idl", "struct A { long x; };")
		_, long := l.file("a.idl", "struct A { long x; long y; };")
		_, empty := l.file("a.idl", "const long N = 1;")
		l.start("compat", short, long).ends(exit.Problems, "the type is final")
		l.start("compat", short, long, "--extensibility", "appendable").ends(0, "A: compatible")
		l.start("compat", empty, long).ends(exit.Failure, "declares no struct or union")
		l.start("compat", short, "missing.idl").ends(exit.Failure, "missing.idl")
	})
}
