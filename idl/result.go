package idl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/check"
	"github.com/zdds-go/zdds/idl/internal/ros"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/xtypes"
)

// fill gives prog its files.
func (l *loader) fill(prog *Program, decls []*check.Decl) {
	bySource := map[*source.File]*File{}
	prog.sources = map[string]*source.File{}
	for _, f := range l.finished {
		bySource[f], prog.sources[f.Path] = &File{Path: f.Path, Root: l.roots[f]}, f
		prog.Files = append(prog.Files, bySource[f])
	}
	for _, d := range decls {
		decl := &Decl{Pos: position(d.Pos), Module: d.Module, NoTopic: d.NoTopic}
		if d.Value != nil {
			decl.Const = &Const{Name: d.Name, Type: d.Type, Value: d.Value, Doc: d.Doc}
		} else {
			decl.Type, _ = d.Type.(xtypes.Named)
		}
		f := bySource[d.Pos.File]
		if len(f.Decls) == 0 {
			f.Module = xtypes.ScopeOf(d.Name)
			if parts := xtypes.SplitName(f.Module); len(parts) >= 2 && ros.IsKind(parts[1]) {
				f.ROS, f.Module = true, xtypes.JoinName(parts[0], parts[1])
			}
		}
		if f.ROS && strings.HasPrefix(d.Name, f.Module+"::") {
			decl.Module = xtypes.ScopeOf(f.Module)
		}
		f.Decls = append(f.Decls, decl)
	}
}

// Diagnose returns a diagnostic about a position in one of the program's files.
func (p *Program) Diagnose(pos Position, warning bool, message string) Diagnostic {
	d := Diagnostic{Pos: pos, Warning: warning, Message: message}
	if f := p.sources[pos.File]; f != nil {
		d.Source = f.Line(pos.Line)
		d.IncludedFrom = includeChain(f)
	}
	return d
}

func includeChain(f *source.File) []Position {
	var chain []Position
	for from := f.IncludedAt; from.File != nil; from = from.File.IncludedAt {
		chain = append(chain, position(from))
	}
	return chain
}

func position(pos source.Pos) Position {
	line, column := pos.Locate()
	return Position{File: pos.File.Path, Line: line, Column: column}
}

// diagnostics orders problems by position, and files by their first problem.
func diagnostics(problems []source.Problem) Diagnostics {
	rank := map[*source.File]int{}
	for i, p := range slices.Backward(problems) {
		rank[p.Pos.File] = i
	}
	slices.SortStableFunc(problems, func(a, b source.Problem) int {
		return cmp.Or(cmp.Compare(rank[a.Pos.File], rank[b.Pos.File]), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
	var out Diagnostics
	for _, p := range problems {
		pos := position(p.Pos)
		out = append(out, Diagnostic{
			Pos: pos, Warning: p.Warning, Message: p.Message,
			Source: p.Pos.File.Line(pos.Line), IncludedFrom: includeChain(p.Pos.File),
		})
	}
	return out
}
