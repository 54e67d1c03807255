package codegen

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// A rosInterface is a ROS service or action, which gets a variable that describes it.
type rosInterface struct {
	goName string
	scoped string // such as std_srvs::srv::Trigger
	kind   string // srv or action
	// messages are by what they add to the scoped name.
	messages map[string]*idl.Decl
}

// interfaceMessages are what each kind's messages add to its name.
var interfaceMessages = map[string][]string{
	"srv": {"_Request", "_Response"},
	"action": {
		"_Goal", "_Result", "_Feedback", "_FeedbackMessage",
		"_SendGoal_Request", "_SendGoal_Response", "_GetResult_Request", "_GetResult_Response",
	},
}

// findInterfaces returns the services and actions of which u declares every message.
func findInterfaces(u *unit) []*rosInterface {
	kind := xtypes.LocalName(u.source.Module)
	suffixes := interfaceMessages[kind]
	if !u.source.ROS || suffixes == nil {
		return nil
	}
	structs := map[string]*idl.Decl{}
	for _, d := range u.decls {
		if d.Type != nil && d.Type.Kind() == xtypes.KindStruct && xtypes.ScopeOf(d.Name()) == u.source.Module {
			structs[d.Name()] = d
		}
	}
	var found []*rosInterface
	for _, d := range u.decls {
		scoped, isFirst := strings.CutSuffix(d.Name(), suffixes[0])
		if !isFirst || slices.ContainsFunc(suffixes, func(suffix string) bool { return structs[scoped+suffix] == nil }) {
			continue
		}
		i := &rosInterface{scoped: scoped, kind: kind, messages: map[string]*idl.Decl{}}
		for _, suffix := range suffixes {
			i.messages[suffix] = structs[scoped+suffix]
		}
		found = append(found, i)
	}
	return found
}

// nameInterfaces runs after all else is named, so that a service never takes a message's name.
// In the Go package of its own ROS package, one is called Trigger if that is free, and else SrvTrigger.
func (n *namer) nameInterfaces(u *unit) {
	n.unit, u.interfaces = u, findInterfaces(u)
	for _, i := range u.interfaces {
		name := exported(camel(xtypes.LocalName(i.scoped)))
		if u.pkg.module == "" || n.names[name] {
			name = scopedGoName(i.scoped, camel, true, u.pkg)
		}
		i.goName = n.take(i.messages[interfaceMessages[i.kind][0]], name)
	}
}

func (g *generator) rosInterface(f *jen.File, i *rosInterface) {
	rosName := strings.Join(xtypes.SplitName(i.scoped), "/")
	goType := func(suffix string) jen.Code { return g.goType(i.messages[suffix].Type) }
	table := func(field, suffix string) jen.Code {
		return keyed(field, jen.Op("&").Id(g.symbols[i.messages[suffix].Type].table))
	}
	service := func(suffix string) jen.Code {
		return onLines(keyed("Name", jen.Lit(rosName+suffix)), table("Request", suffix+"_Request"), table("Response", suffix+"_Response"))
	}
	if i.kind == "srv" {
		documented(f, "%s is the service %s.", i.goName, rosName).Var().Id(i.goName).Op("=").
			Qual(rosidlPath, "Service").Types(goType("_Request"), goType("_Response")).Add(service(""))
		return
	}
	documented(f, "%s is the action %s.", i.goName, rosName).Var().Id(i.goName).Op("=").
		Qual(rosidlPath, "Action").Types(goType("_Goal"), goType("_Result"), goType("_Feedback")).
		Add(onLines(
			keyed("Name", jen.Lit(rosName)),
			table("Goal", "_Goal"), table("Result", "_Result"), table("Feedback", "_Feedback"),
			keyed("SendGoal", jen.Qual(rosidlPath, "ServiceType").Add(service("_SendGoal"))),
			keyed("GetResult", jen.Qual(rosidlPath, "ServiceType").Add(service("_GetResult"))),
			table("FeedbackMessage", "_FeedbackMessage"),
		))
}
