package codegen

import (
	"fmt"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

func (p *plan) errorf(d *idl.Decl, format string, args ...any) {
	p.diagnostics = append(p.diagnostics, p.prog.Diagnose(d.Pos, false, fmt.Sprintf(format, args...)))
}

func (p *plan) warnf(d *idl.Decl, format string, args ...any) {
	p.diagnostics = append(p.diagnostics, p.prog.Diagnose(d.Pos, true, fmt.Sprintf(format, args...)))
}

// check refuses what has no Go form, and warns of what vendors encode differently.
func (g *generator) check() {
	var warned trait
	for _, u := range g.units {
		for _, d := range u.decls {
			if d.Type == nil {
				continue
			}
			g.checkType(d)
			if u.source.Root && isTopic(d) && !g.opts.CodecsOnly {
				warned |= g.warnOfVendors(d, warned|settledBy(u.source))
				if _, _, err := g.objects.IDs(d.Type); err != nil {
					g.warnf(d, "%s has no TypeObject, so it will match peers by its name alone: %v", d.Name(), err)
				}
			}
		}
	}
}

func (g *generator) checkType(d *idl.Decl) {
	for _, part := range xtypes.Parts(d.Type) {
		g.checkPart(d, part)
	}
	t, ok := d.Type.(*xtypes.Struct)
	if !ok {
		return
	}
	if base := t.BaseStruct(); base != nil {
		g.checkUnmixed(d, base)
	}
	for _, m := range t.NonSerialized {
		g.checkPart(d, m.Type)
	}
	for _, m := range t.Members {
		if m.KeyPaths != nil {
			g.checkUnmixed(d, xtypes.Resolve(m.Type).(xtypes.Named))
		}
		if isOpaque(m.Type) && m.EffectiveConstraints().Default != nil {
			g.warnf(d, "the default of %s is left out: Go has a %v only as bytes", m.Name, xtypes.Resolve(m.Type))
		}
	}
}

// checkPart checks a type that d's definition spells out.
func (g *generator) checkPart(d *idl.Decl, t xtypes.Type) {
	switch t := t.(type) {
	case *xtypes.Alias:
		if _, named := xtypes.Resolve(t).(xtypes.Named); !named {
			g.checkUnmixed(d, t)
		}
	case *xtypes.Sequence, *xtypes.Array, *xtypes.Map:
		g.checkPart(d, slot{typ: t}.element().typ)
	}
}

func (g *generator) checkUnmixed(d *idl.Decl, t xtypes.Named) {
	if g.isMixed(t) {
		g.errorf(d, "%s needs the parts of %v from %s, and another -use package has its own copy of them; generate one of the two with -use of the other",
			d.Name(), t, g.symbols[t].pkg.Path)
	}
}

var vendorHazards = []struct {
	trait trait
	what  string
}{
	{holdsWideText, "wide text"},
	{holdsNarrowEnum, "an enum with a @bit_bound of 16 or less"},
	{holdsEnumCollection, "a collection of enums or bitmasks"},
}

// settledBy returns the hazards that do not arise in f. ROS has one layout for wide text, which package ros2 uses.
func settledBy(f *idl.File) trait {
	if f.ROS {
		return holdsWideText
	}
	return 0
}

// warnOfVendors warns of each hazard in d that has had no warning yet, and returns them.
func (g *generator) warnOfVendors(d *idl.Decl, warned trait) (found trait) {
	for _, h := range vendorHazards {
		harmless := h.trait == holdsEnumCollection && g.representation(d.Type) == xtypes.XCDR1
		if warned&h.trait == 0 && g.has(d.Type, h.trait) && !harmless {
			g.warnf(d, "%s holds %s, which Cyclone DDS and Fast DDS encode differently; zdds follows each peer, but those two misread each other",
				d.Name(), h.what)
			found |= h.trait
		}
	}
	return found
}
