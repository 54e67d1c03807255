//go:build interop

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/interop/harness"
)

// renderTables returns, as Markdown, the results and then the CPU time for each sample.
// The goals are for the project, and stay out of the manual.
func renderTables(outcomes []outcome, goals bool) string {
	used := slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
		return !slices.ContainsFunc(outcomes, func(o outcome) bool { _, ok := o.in(c); return ok })
	})
	var results, costs strings.Builder
	for _, o := range outcomes {
		for _, m := range o.metrics {
			line := append(o.cells(o.title+", "+m.name, m, used), o.tripCell())
			if goals {
				line = append(line, o.verdict(m))
			}
			writeLine(&results, line)
		}
		if !o.noCPU {
			writeLine(&costs, o.cells(o.title, cpuPerSample, used))
		}
	}
	last := []string{"Ratio", "ns between cores"}
	if goals {
		last = append(last, "Goal")
	}
	text := header("", used, last...) + results.String()
	if costs.Len() > 0 {
		text += "\n" + header("CPU µs a sample or round trip, all processes", used, "Ratio") + costs.String()
	}
	return text
}

func header(first string, used []column, last ...string) string {
	cells := []string{first}
	for _, c := range used {
		cells = append(cells, headings[c])
	}
	cells = append(cells, last...)
	var text strings.Builder
	writeLine(&text, cells)
	return text.String() + strings.Repeat("|---", len(cells)) + "|\n"
}

func writeLine(table *strings.Builder, cells []string) {
	fmt.Fprintf(table, "| %s |\n", strings.Join(cells, " | "))
}

func (o outcome) cells(title string, m metric, used []column) []string {
	cells := []string{title}
	for _, c := range used {
		cell := ""
		if e, ok := o.in(c); ok {
			cell = e.cell(m)
		}
		cells = append(cells, cell)
	}
	if ratio, ok := o.ratio(m); ok {
		return append(cells, "**"+short(ratio)+"×**")
	}
	return append(cells, "")
}

func (o outcome) tripCell() string {
	if trip := o.usualTrip(); trip != 0 {
		return short(float64(trip))
	}
	return ""
}

func (o outcome) verdict(m metric) string {
	word := map[bool]string{true: "met", false: "missed"}
	if ratio, ok := o.ratio(m); ok && m.ratioGoal > 0 {
		return fmt.Sprintf("%g×, %s", m.ratioGoal, word[ratio >= m.ratioGoal])
	}
	if us, ok := o.in(ours); ok && us.counts() && m.limit > 0 {
		return fmt.Sprintf("under %g, %s", m.limit, word[us.median(m) < m.limit])
	}
	return ""
}

// publish replaces the run's section of docs/performance.md, and its chart.
func (s settings) publish(name, tables string, outcomes []outcome) error {
	var job scope
	return job.guard(func() {
		docs := filepath.Join(harness.Root(&job), "docs")
		path := filepath.Join(docs, "performance.md")
		page, err := os.ReadFile(path)
		job.check(err)
		begin, end := "<!-- "+name+" -->\n", "<!-- end of "+name+" -->"
		head, rest, _ := strings.Cut(string(page), begin)
		_, foot, found := strings.Cut(rest, end)
		if !found {
			job.Fatalf("%s lacks the lines %q and %q", path, begin, end)
		}
		section := fmt.Sprintf("![Ratios to the best peer](%s.svg)\n\n`%s` on %d cores of %s with %s; %d runs of each, or more in the noisiest rows.\n\n%s",
			name, map[bool]string{false: "make bench", true: "make bench-wide"}[s.Wide], runtime.NumCPU(), processor(&job), runtime.Version(), s.Runs, tables)
		job.check(os.WriteFile(filepath.Join(docs, name+".svg"), []byte(renderChart(outcomes)), 0o644))
		job.check(os.WriteFile(path, []byte(head+begin+section+end+foot), 0o644))
	})
}

func processor(job *scope) string {
	info, err := os.ReadFile("/proc/cpuinfo")
	job.check(err)
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		return string(model[1])
	}
	return runtime.GOARCH
}
