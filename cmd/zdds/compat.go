package main

import (
	"errors"
	"slices"

	"github.com/zdds-go/zdds/cmd/zdds/internal/compat"
)

type compatCommand struct {
	Old      string        `arg:"" help:"The old version: an IDL or ROS file, a ROS package, or a folder of either."`
	New      string        `arg:"" help:"The new version."`
	JSON     bool          `help:"Print a line of JSON for each type."`
	Compiler compilerFlags `embed:"" group:"Type flags"`
}

func (*compatCommand) Help() string {
	return `It needs no network. The exit status is 4 if a type is gone, or if one version cannot read the other.

    git show HEAD~:track.idl > old.idl
    zdds compat old.idl track.idl`
}

func (c *compatCommand) Run(s *session) error {
	before, oldErr := compat.Load(c.Old, c.Compiler.options())
	after, newErr := compat.Load(c.New, c.Compiler.options())
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	results := compat.Compare(before, after)
	var report page
	for _, r := range results {
		if !c.JSON {
			report.comparison(r)
		} else if err := printJSON(&report, r); err != nil {
			return err
		}
	}
	// A closed pipe must not pass for success.
	err := report.print(s.stdout)
	if slices.ContainsFunc(results, compat.Result.Breaks) {
		return errProblems
	}
	return err
}

func (p *page) comparison(r compat.Result) {
	if r.Was == "" {
		p.line("%s: %s", r.Type, r.Verdict)
	} else {
		p.line("%s (was %s): %s", r.Type, r.Was, r.Verdict)
	}
	if r.Verdict == compat.Compatible || r.Verdict == compat.Incompatible {
		p.reading("new", "old", r.NewReadsOld)
		p.reading("old", "new", r.OldReadsNew)
	}
}

func (p *page) reading(reader, writer string, r *compat.Reading) {
	switch {
	case !r.OK:
		p.line("  %s cannot read %s: %s", reader, writer, r.Reason)
	case r.Drops != "":
		p.line("  %s reads %s, but may drop samples: %s", reader, writer, r.Drops)
	default:
		p.line("  %s reads %s", reader, writer)
	}
}
