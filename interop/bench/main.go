//go:build interop

// Bench races zdds against Cyclone DDS and Fast DDS and prints the ratios.
// A run that no flag narrows also rewrites its tables and chart in docs/performance.md.
//
//	make bench
//	make bench ARGS='--rows rtt-udp --only zdds --profile /tmp'
package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/alecthomas/kong"
)

type settings struct {
	Wide    bool          `help:"Run the table of less usual loads."`
	Table   string        `help:"Run one of the two usual tables: bench or bench-host."`
	Rows    string        `default:".*" help:"Run the rows whose whole names match this regular expression, from any table."`
	Only    string        `default:".*" help:"Run the contenders whose names start with a match of this, such as zdds|cyclone-tuned."`
	Runs    int           `default:"3" help:"Runs of each contender in each row."`
	Time    time.Duration `default:"500ms" help:"How long a run measures."`
	Profile string        `type:"existingdir" help:"Write zdds's CPU profiles to this folder, as ROW-ROLE.prof."`
	List    bool          `help:"List the rows and their contenders."`
}

func main() {
	var s settings
	kong.Parse(&s, kong.Name("bench")).FatalIfErrorf(s.run())
}

// table is a section of docs/performance.md.
type table struct {
	name string
	rows []row
}

func (s settings) run() error {
	tables, err := s.selected()
	for _, t := range tables {
		err = errors.Join(err, s.runTable(t))
	}
	return err
}

func (s settings) runTable(t table) error {
	if s.List {
		for _, r := range t.rows {
			fmt.Printf("%-18s %s %v\n", r.name, r.title, r.contenders)
		}
		return nil
	}
	var outcomes []outcome
	for _, r := range t.rows {
		outcomes = append(outcomes, s.race(r))
	}
	fmt.Print("\n", renderTables(outcomes, true))
	if slices.ContainsFunc(outcomes, outcome.oursFailed) {
		return fmt.Errorf("zdds failed a run or lost samples")
	}
	if s.Rows != ".*" || s.Only != ".*" || s.Profile != "" {
		return nil
	}
	return s.publish(t.name, renderTables(outcomes, false), outcomes)
}

func (s settings) selected() (tables []table, err error) {
	names, err := regexp.Compile("^(" + s.Rows + ")$")
	if err != nil {
		return nil, err
	}
	only, err := regexp.Compile("^(" + s.Only + ")")
	if err != nil {
		return nil, err
	}
	all := []table{{"bench", mainRows()}, {"bench-host", hostRows()}, {"bench-wide", wideRows()}}
	if s.Wide {
		all = all[2:]
	} else if s.Rows == ".*" {
		all = all[:2]
	}
	for _, t := range all {
		var rows []row
		for _, r := range t.rows {
			r.contenders = slices.DeleteFunc(slices.Clone(r.contenders), func(c contender) bool { return !c.installed() || !only.MatchString(c.String()) })
			if names.MatchString(r.name) && len(r.contenders) > 0 {
				rows = append(rows, r)
			}
		}
		if len(rows) > 0 && (s.Table == "" || s.Table == t.name) {
			tables = append(tables, table{t.name, rows})
		}
	}
	if len(tables) == 0 || s.Runs < 1 {
		return nil, fmt.Errorf("nothing to run: see --list")
	}
	return tables, nil
}

// race runs a row.
func (s settings) race(r row) outcome {
	began, runs := time.Now(), s.Runs
	if r.noisy {
		runs *= noisyFactor
	}
	o := outcome{row: r}
	for _, c := range r.contenders {
		o.entries = append(o.entries, entry{contender: c})
	}
	if r.together {
		s.runTogether(o, runs)
	} else {
		s.takeTurns(o, runs)
	}
	fmt.Fprintf(os.Stderr, "%s (%.0f s, %v between cores)\n", r.name, time.Since(began).Seconds(), o.usualTrip())
	for _, e := range o.entries {
		fmt.Fprintf(os.Stderr, "  %-28s", e.contender)
		for _, m := range r.allMetrics() {
			fmt.Fprintf(os.Stderr, "  %s: %s", m.name, e.cell(m))
		}
		fmt.Fprintln(os.Stderr)
	}
	return o
}

// takeTurns lets a change in the machine's load fall on all the contenders. One that lacks runs under
// the row's usual placement gets more turns.
func (s settings) takeTurns(o outcome, runs int) {
	for range runs + extraTurns {
		for i, e := range o.entries {
			if len(e.comparable(o.usualTrip())) >= runs {
				continue
			}
			before := coreTrip()
			f := runTrial(s, o.row, e.contender)
			f.placement = placement{before, coreTrip()}
			o.entries[i].runs = append(e.runs, f)
		}
	}
	o.keepComparable()
}

func (s settings) runTogether(o outcome, runs int) {
	var trials sync.WaitGroup
	for i, e := range o.entries {
		o.entries[i].runs = make([]figures, runs)
		for run := range runs {
			trials.Go(func() { o.entries[i].runs[run] = runTrial(s, o.row, e.contender) })
		}
	}
	trials.Wait()
}
