package codegen

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
)

const discriminatorField = "discriminator"

var discriminator = self.field(discriminatorField)

// A branch is an alternative of a union, with its Go names.
type branch struct {
	*xtypes.Branch
	slot                  slot
	field, getter, setter string
}

func (br branch) at() place { return self.field(br.field) }

// A union is held in a struct with a field for each branch. All but the selected
// one are zero, so that Equal and Clone need not look at the discriminator.
type union struct {
	*xtypes.Union
	branches []branch
}

func (g *generator) newUnion(t *xtypes.Union) union {
	u, slots := union{Union: t}, g.branchSlots(t)
	names := newScope(slices.Concat(messageMethods, standardMethods,
		[]string{"Discriminator", "SetDiscriminator", discriminatorField, "branch"})...)
	for i, br := range t.Branches {
		name := exported(camel(br.Name))
		u.branches = append(u.branches, branch{
			Branch: br, slot: slots[i], field: names.take(unexported(name)), getter: names.take(name),
		})
	}
	for i, br := range u.branches {
		u.branches[i].setter = names.take("Set" + exported(camel(br.Name)))
	}
	return u
}

func (u union) fields() []field {
	fields := []field{{Member: &xtypes.Member{Type: u.Discriminator.Type}, path: []string{discriminatorField}, serialized: true}}
	for _, br := range u.branches {
		m := &xtypes.Member{Type: br.Type, External: br.slot.external}
		fields = append(fields, field{Member: m, path: []string{br.field}, serialized: true})
	}
	return fields
}

// eachBranch writes a switch on the discriminator.
func (b body) eachBranch(u union, each func(b body, br branch)) {
	if len(u.branches) == 0 {
		return
	}
	b.Switch(discriminator.value()).BlockFunc(func(cases *jen.Group) {
		for _, br := range u.branches {
			statements := b.statements(func(b body) { each(b, br) })
			if br.IsDefault {
				cases.Default().BlockFunc(statements)
				continue
			}
			cases.CaseFunc(func(labels *jen.Group) {
				for _, label := range br.Labels {
					labels.Add(b.label(u.Discriminator.Type, label))
				}
			}).BlockFunc(statements)
		}
	})
}

func (g *generator) union(f *jen.File, t *xtypes.Union) {
	u := g.newUnion(t)
	fields := u.fields()
	g.typeDecl(f, t).StructFunc(func(list *jen.Group) {
		for _, field := range fields {
			list.Id(field.goName()).Add(g.slotType(memberSlot(field.Member)))
		}
	})
	g.constructor(f, t, func(b body, v place) {
		label := initialLabel(t)
		b.Add(v.field(discriminatorField).set(b.label(t.Discriminator.Type, label)))
		selected := t.Select(label)
		for _, br := range u.branches {
			if br.Branch == selected && !b.defaultIsZero(br.slot) {
				b.reset(v.field(br.field), br.slot)
			}
		}
	})
	for i, br := range u.branches {
		g.branchAccessors(f, u, br, g.symbols[t].values[i])
	}
	g.discriminatorAccessors(f, u)
	g.endpoints(f, t)
	g.equalMethod(f, t, fields)
	g.cloneMethod(f, t, fields)
	g.jsonMethods(f, t, func(b body) { b.writeJSONUnion(u) }, func(b body) { b.readJSONUnion(u) })
	key := u
	if t.Discriminator.Key {
		key.branches = nil
	}
	g.messageMethods(f, t, codec{
		size:      func(b body) { b.sizeUnion(u) },
		encode:    func(b body) { b.encodeUnion(u) },
		decode:    func(b body) { b.decodeUnion(u) },
		encodeKey: func(b body) { b.encodeUnion(key) },
		decodeKey: func(b body) { b.decodeUnion(key) },
	})
}

func (g *generator) branchAccessors(f *jen.File, u union, br branch, constructor string) {
	t, valueType := u.Union, g.slotType(br.slot.unboxed())
	x, stored, loaded := jen.Id("x").Add(valueType), jen.Id("x"), br.at().value()
	if br.slot.boxed {
		stored, loaded = variable("x").address(), orZero(br.at()).value()
	}
	label, selectable := t.LabelOf(br.Branch)
	if !selectable {
		return
	}
	documented(f, "%s returns the %s whose branch %s is x.", constructor, g.symbols[t].name, br.Name).
		Func().Id(constructor).Params(x).Add(g.goType(t)).Block(jen.Return(g.goType(t).Values(
		keyed(discriminatorField, g.label(t.Discriminator.Type, label)), keyed(br.field, stored))))
	doc := strings.TrimSpace("returns the branch " + br.Name + ", and whether it is selected.\n\n" + br.Doc)
	g.valueMethod(f, t, br.getter, doc).Params().Params(valueType, jen.Bool()).
		Add(returns(loaded, self.call("branch").Op("==").Lit(br.Name)))
	g.method(f, t, br.setter, "selects the branch "+br.Name+" and sets it to x.").Params(x).
		Op("{").Add(self.set(jen.Id(constructor).Call(jen.Id("x")))).Op("}")
}

func (g *generator) discriminatorAccessors(f *jen.File, u union) {
	t, discType := u.Union, g.goType(u.Discriminator.Type)
	g.valueMethod(f, t, "Discriminator", "returns the value that selects the branch.").Params().
		Add(discType, returns(discriminator.value()))
	doc := "sets the value that selects the branch.\nIf that is another branch than before, it has its default value."
	g.method(f, t, "SetDiscriminator", doc).Params(jen.Id("disc").Add(discType)).Add(g.function(func(b body) {
		b.define(self.call("branch"), "name")
		b.Add(discriminator.set(jen.Id("disc")))
		b.when(self.call("branch").Op("!=").Id("name"), func(b body) {
			b.Add(self.set(b.goType(t).Values(keyed(discriminatorField, jen.Id("disc")))))
			if slices.ContainsFunc(u.branches, func(br branch) bool { return !b.defaultIsZero(br.slot) }) {
				b.eachBranch(u, func(b body, br branch) { b.reset(br.at(), br.slot) })
			}
		})
	}))
	g.method(f, t, "branch", "returns the IDL name of the selected branch, if there is one.").Params().String().
		Add(g.function(func(b body) {
			b.eachBranch(u, func(b body, br branch) { b.Return(jen.Lit(br.Name)) })
			if t.DefaultBranch() == nil {
				b.Return(jen.Lit(""))
			}
		}))
}
