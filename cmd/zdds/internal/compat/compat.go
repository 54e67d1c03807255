// Package compat says whether programs built from two versions of some types can read each other.
package compat

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// A Verdict is what became of a type between the versions.
type Verdict string

// The verdicts. The last two break programs.
const (
	Same         Verdict = "same"
	Added        Verdict = "added"
	Compatible   Verdict = "compatible"
	Incompatible Verdict = "incompatible"
	Removed      Verdict = "removed"
)

// A Result is the verdict on one type.
type Result struct {
	Type string `json:"type"`
	// Was is the name in the old version, if that is another.
	Was     string  `json:"was,omitempty"`
	Verdict Verdict `json:"verdict"`
	// The readings are nil unless both versions have the type.
	NewReadsOld *Reading `json:"new_reads_old,omitempty"`
	OldReadsNew *Reading `json:"old_reads_new,omitempty"`
}

// Breaks reports whether a program of one version cannot exchange the type with one of the other.
func (r Result) Breaks() bool { return r.Verdict == Incompatible || r.Verdict == Removed }

// A Reading is how a reader of one version fares with a writer of the other, both at their default QoS.
type Reading struct {
	OK bool `json:"ok"`
	// Reason says why they do not match.
	Reason string `json:"reason,omitempty"`
	// Drops names values that the writer can send and the reader cannot hold, although they match.
	Drops string `json:"drops,omitempty"`
}

// Compare returns a result for each type that a topic can have, in order of name.
func Compare(before, after Version) (results []Result) {
	counterparts := pair(before, after)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		was, existed := counterparts[name]
		switch now := after[name]; {
		case existed && (now.isTopic() || before[was].isTopic()):
			results = append(results, judge(before[was].Type, now.Type))
		case !existed && now.isTopic() && now.Own:
			results = append(results, Result{Type: name, Verdict: Added})
		}
	}
	kept := map[string]bool{}
	for _, was := range counterparts {
		kept[was] = true
	}
	for name, old := range before {
		if !kept[name] && old.isTopic() && old.Own {
			results = append(results, Result{Type: name, Verdict: Removed})
		}
	}
	slices.SortFunc(results, func(a, b Result) int { return strings.Compare(a.Type, b.Type) })
	return results
}

// pair returns the old name of each type that had one. A type that has moved to
// another module keeps its counterpart, if no other of its name has moved.
func pair(before, after Version) map[string]string {
	counterparts := map[string]string{}
	for name := range after {
		if _, ok := before[name]; ok {
			counterparts[name] = name
		}
	}
	gone := onlyIn(before, after)
	for short, names := range onlyIn(after, before) {
		if len(names) == 1 && len(gone[short]) == 1 {
			counterparts[names[0]] = gone[short][0]
		}
	}
	return counterparts
}

// onlyIn returns the scoped names that v has and other lacks, by their last parts.
func onlyIn(v, other Version) map[string][]string {
	names := map[string][]string{}
	for name := range v {
		if _, ok := other[name]; !ok {
			names[shortName(name)] = append(names[shortName(name)], name)
		}
	}
	return names
}

func shortName(scoped string) string { return scoped[strings.LastIndexByte(scoped, ':')+1:] }

func judge(before, after xtypes.Named) Result {
	r := Result{Type: after.Declaration().Name, Verdict: Compatible, NewReadsOld: read(after, before), OldReadsNew: read(before, after)}
	if was := before.Declaration().Name; was != r.Type {
		r.Was = was
	}
	switch {
	case !r.NewReadsOld.OK || !r.OldReadsNew.OK:
		r.Verdict = Incompatible
	case xtypes.Assignable(after, before, xtypes.Consistency{DisallowCoercion: true}) == nil:
		r.Verdict = Same
	}
	return r
}

func read(reader, writer xtypes.Named) *Reading {
	sent := xtypes.DefaultRepresentation(writer)
	if xtypes.AllowedRepresentations(reader)&sent == 0 {
		return &Reading{Reason: "the reader's @data_representation does not allow the writer's encoding"}
	}
	rules := xtypes.Consistency{XCDR1: sent == xtypes.XCDR1}
	if err := xtypes.Assignable(reader, writer, rules); err != nil {
		return &Reading{Reason: err.Error()}
	}
	drops := missingLiterals(reader, writer)
	rules.CheckSequenceBounds, rules.CheckStringBounds = true, true
	if bound, ok := errors.AsType[*xtypes.Mismatch](xtypes.Assignable(reader, writer, rules)); ok {
		drops = append(drops, bound.Error())
	}
	return &Reading{OK: true, Drops: strings.Join(drops, "; ")}
}

// missingLiterals names the literals of the writer that the reader's enums of the same names lack.
func missingLiterals(reader, writer xtypes.Named) (missing []string) {
	values := map[string]map[int32]bool{}
	for t := range xtypes.Reachable(reader) {
		if enum, ok := t.(*xtypes.Enum); ok {
			name := shortName(enum.Name)
			if values[name] == nil {
				values[name] = map[int32]bool{}
			}
			for _, l := range enum.Literals {
				values[name][l.Value] = true
			}
		}
	}
	for t := range xtypes.Reachable(writer) {
		enum, ok := t.(*xtypes.Enum)
		if !ok || values[shortName(enum.Name)] == nil {
			continue
		}
		for _, l := range enum.Literals {
			if !values[shortName(enum.Name)][l.Value] {
				missing = append(missing, fmt.Sprintf("%s of %s is in the writer only", l.Name, enum.Name))
			}
		}
	}
	return missing
}
