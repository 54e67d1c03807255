package check

import (
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// keyPragma is OpenSplice's keylist, or OpenDDS's DCPS_DATA_TYPE or DCPS_DATA_KEY.
// The type may be declared later, so it is looked up at the end.
type keyPragma struct {
	pos      source.Pos
	scope    *scope
	typeName *syntax.Name
	keys     []string
	// skipped is set if a conditional left the pragma out.
	skipped bool
}

// collectPragmas takes the unit's pragmas up to the token at end as being in the current scope.
func (c *Checker) collectPragmas(end int) {
	for len(c.unit.Pragmas) > 0 && c.unit.Pragmas[0].Before <= end {
		c.pragma(c.unit.Pragmas[0].Token)
		c.unit.Pragmas = c.unit.Pragmas[1:]
	}
}

func (c *Checker) pragma(t scan.Token) {
	words := strings.FieldsFunc(t.Text, func(r rune) bool { return strings.ContainsRune(" \t,;\"", r) })
	if len(words) == 0 {
		return
	}
	skipped := t.Kind == scan.SkippedPragma
	switch name := strings.ToLower(words[0]); {
	case name != "keylist" && name != "dcps_data_type" && name != "dcps_data_key":
		if strings.Contains(name, "key") && !skipped {
			c.report.Warnf(t.Pos, "unknown #pragma %s is ignored; keys are given by @key, keylist or DCPS_DATA_KEY", words[0])
		}
	case len(words) < 2 || name == "dcps_data_key" && len(words) < 3:
		if !skipped {
			c.report.Errorf(t.Pos, "#pragma %s is incomplete: it names a type, and then any keys", words[0])
		}
	default:
		scoped, absolute := strings.CutPrefix(words[1], "::")
		typeName := &syntax.Name{Absolute: absolute, Parts: xtypes.SplitName(scoped)}
		for i, part := range typeName.Parts {
			typeName.Parts[i] = syntax.Unescape(part)
		}
		c.pragmas = append(c.pragmas, keyPragma{t.Pos, c.scope, typeName, words[2:], skipped})
	}
}

// applyKeyPragmas keys the types in order, so that bases and parts come first.
func (c *Checker) applyKeyPragmas() {
	byType := map[*Decl][]keyPragma{}
	for _, p := range c.pragmas {
		if d := c.pragmaTarget(p); d != nil {
			byType[d] = append(byType[d], p)
		}
	}
	for _, d := range c.decls {
		if d.Value != nil {
			continue
		}
		switch t := d.Type.(type) {
		case *xtypes.Struct:
			c.keyStruct(d, t, byType[d])
			if base := t.BaseStruct(); base != nil && base.Extensibility != t.Extensibility {
				flatten(t)
			}
		case *xtypes.Union:
			c.keyUnion(d, t, byType[d])
		}
	}
}

func (c *Checker) pragmaTarget(p keyPragma) (d *Decl) {
	c.within(p.scope, func() {
		sym := c.lookup(p.typeName, (*symbol).isType)
		switch {
		case sym != nil && (xtypes.Resolve(sym.typ).Kind() == xtypes.KindStruct || xtypes.Resolve(sym.typ).Kind() == xtypes.KindUnion):
			d = c.declOf[xtypes.Resolve(sym.typ)]
		case p.skipped:
		case sym == nil:
			c.reportUnknown(p.pos, p.typeName, "type", func(func(string) bool) {})
		case usable(sym.typ):
			c.report.Errorf(p.pos, "%s is not a struct or union, so it cannot be a topic", sym.name)
		}
	})
	return d
}

func (c *Checker) keyUnion(d *Decl, t *xtypes.Union, pragmas []keyPragma) {
	for _, p := range pragmas {
		if p.skipped {
			continue
		}
		t.Topic, t.Nested = true, false
		if len(p.keys) > 0 {
			c.noTopic(d, p.pos, "a union can be keyed only by its discriminator, with @key")
		}
	}
}

func (c *Checker) noTopic(d *Decl, pos source.Pos, why string) {
	if d.NoTopic == "" {
		d.NoTopic = why
		c.report.Warnf(pos, "%s gets no writer or reader: %s", d.Name, why)
	}
}
