package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
)

// annotationType is an annotation that can be applied.
type annotationType struct {
	name   string
	params []string
	// required is how many of the first parameters of a standard annotation must be given.
	required   int
	repeatable bool
	// declared is set if the annotation is the user's.
	declared *declaredAnnotation
}

var valueParam = []string{"value"}

var standardAnnotations = []*annotationType{
	{name: "key", params: valueParam}, {name: "optional", params: valueParam},
	{name: "external", params: valueParam}, {name: "must_understand", params: valueParam},
	{name: "non_serialized", params: valueParam}, {name: "try_construct", params: valueParam},
	{name: "id", params: valueParam, required: 1}, {name: "hashid", params: valueParam}, {name: "autoid", params: valueParam},
	{name: "extensibility", params: valueParam, required: 1}, {name: "final"}, {name: "appendable"}, {name: "mutable"},
	{name: "nested", params: valueParam}, {name: "default_nested", params: valueParam}, {name: "top_level", params: valueParam},
	{name: "topic", params: []string{"name", "platform"}},
	{name: "value", params: valueParam, required: 1}, {name: "position", params: valueParam, required: 1},
	{name: "bit_bound", params: valueParam, required: 1},
	{name: "default_literal", params: valueParam}, {name: "ignore_literal_names", params: valueParam},
	{name: "default", params: valueParam, required: 1}, {name: "unit", params: valueParam, required: 1},
	{name: "range", params: []string{"min", "max"}},
	{name: "min", params: valueParam, required: 1}, {name: "max", params: valueParam, required: 1},
	{name: "verbatim", params: []string{"text", "language", "placement"}, required: 1, repeatable: true},
	{name: "data_representation", params: []string{"allowed_kinds"}, required: 1, repeatable: true},
}

// standardByName finds standard annotations by [fold] of their names and of vendors' names for them.
var standardByName = func() map[string]*annotationType {
	byName := map[string]*annotationType{}
	for _, a := range standardAnnotations {
		byName[fold(a.name)] = a
	}
	byName["shared"] = byName["external"]
	byName["alloweddatarepresentation"] = byName["datarepresentation"]
	return byName
}()

// harmless are the annotations of IDL and of vendors that change nothing on the wire, folded.
var harmless = strings.Fields(`ami oneway service feed rpcrequesttype rpcreplytype ddsservice ddsrequesttopic ddsreplytopic
	cppmapping csharpmapping javamapping languagebinding transfermode resolvename usevector annotation deprecated doc
	copy copyc copydeclaration copycdeclaration copyjava copyjavabegin copyjavadeclaration copyjavadeclarationbegin
	copycs copycsbegin copycsdeclaration copycsdeclarationbegin copycppcli copycppclideclaration copyada copyadadeclaration
	copypy copypydeclaration`)

// fold makes Key, top-level and BitBound the same as key, top_level and bit_bound.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

// applied is an application of an annotation.
type applied struct {
	*annotationType
	pos  source.Pos
	unit *syntax.Unit
	args []*syntax.Expr // by parameter; nil where not given
	used bool
}

func (c *Checker) annotate(s *site, annotations []*syntax.Annotation) {
	for _, a := range annotations {
		pos := c.pos(a.Name.Pos)
		if t := c.findAnnotation(&a.Name.Name); t != nil {
			c.apply(s, &applied{annotationType: t, pos: pos, unit: c.unit}, a.Args)
		} else if !slices.Contains(harmless, fold(a.Name.Last())) && !isVendorScope(a.Name.Parts[0]) {
			c.report.Warnf(pos, "unknown annotation @%s is ignored%s", &a.Name.Name, c.suggestAnnotation(a.Name.Last()))
		}
	}
}

func isVendorScope(name string) bool {
	return slices.Contains([]string{"dds", "opendds", "rti", "tao", "xtypes"}, strings.ToLower(name))
}

// findAnnotation returns the annotation with the given name, or nil. Files
// declare standard annotations for compilers that lack them, so the user's
// annotation of a standard name counts only if it has other parameters.
func (c *Checker) findAnnotation(name *syntax.Name) *annotationType {
	var declared *annotationType
	for s := range c.outward(name) {
		if len(name.Parts) > 1 {
			sym := s.descend(name.Parts[:len(name.Parts)-1])
			if sym == nil || sym.scope == nil {
				continue
			}
			s = sym.scope
		}
		declared = s.annotations[name.Last()]
		if declared != nil {
			break
		}
	}
	standard := standardByName[fold(name.Last())]
	switch {
	case standard == nil:
		return declared
	case declared == nil && len(name.Parts) > 1 && !isVendorScope(name.Parts[0]):
		return nil
	case declared != nil && slices.ContainsFunc(declared.params, func(p string) bool { return !slices.Contains(standard.params, p) }):
		return declared
	}
	return standard
}

func (c *Checker) suggestAnnotation(name string) string {
	return c.report.Suggest(name, func(yield func(string) bool) {
		var names []string
		for _, a := range standardAnnotations {
			names = append(names, a.name)
		}
		for s := c.scope; s != nil; s = s.parent {
			names = slices.AppendSeq(names, maps.Keys(s.annotations))
		}
		slices.Values(names)(yield)
	})
}

// maxAnnotations bounds the work on one element.
const maxAnnotations = 1000

// apply matches arguments to parameters and adds the annotation to s.
func (c *Checker) apply(s *site, a *applied, args *syntax.Args) {
	if len(s.annotations) >= maxAnnotations {
		c.report.Errorf(s.annotations[0].pos, "this element has more than the limit of %d annotations", maxAnnotations)
		return
	}
	if !c.bind(a, cmp.Or(args, &syntax.Args{})) {
		return
	}
	for i, param := range a.params[:a.required] {
		if a.args[i] == nil {
			c.report.Errorf(a.pos, "@%s needs its parameter %s", a.name, param)
			return
		}
	}
	for _, old := range s.annotations {
		if old.annotationType == a.annotationType && !a.repeatable {
			if !slices.EqualFunc(old.args, a.args, (*syntax.Expr).Equal) {
				c.report.Errorf(a.pos, "@%s is given twice, with different values", a.name)
			}
			return
		}
	}
	s.annotations = append(s.annotations, a)
}

func (c *Checker) bind(a *applied, args *syntax.Args) bool {
	if args.Malformed != nil {
		a.unit.Report(args.Malformed, c.report)
		return false
	}
	a.args = make([]*syntax.Expr, len(a.params))
	for n, arg := range args.List {
		i := slices.Index(a.params, arg.Name)
		pos := a.unit.Pos(arg.Value.Pos)
		if arg.Name == "" {
			i = n
		} else if i < 0 && len(a.params) == 1 && a.declared == nil {
			i = 0
			if arg.Name != "value" {
				c.report.Warnf(pos, "the parameter of @%s is %s, not %s", a.name, a.params[0], arg.Name)
			}
		}
		switch {
		case i < 0:
			c.report.Errorf(pos, "@%s has no parameter %s%s", a.name, arg.Name, c.report.Suggest(arg.Name, slices.Values(a.params)))
		case i >= len(a.params):
			c.report.Errorf(pos, "too many arguments for @%s", a.name)
		case a.args[i] != nil:
			c.report.Errorf(pos, "parameter %s of @%s is given twice", a.params[i], a.name)
		default:
			a.args[i] = arg.Value
			continue
		}
		return false
	}
	return true
}
