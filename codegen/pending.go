package codegen

import (
	"slices"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

func diagnose(_ *idl.Program, pos idl.Position, warning bool, message string) idl.Diagnostic {
	return idl.Diagnostic{Pos: pos, Warning: warning, Message: message}
}

func wantsXCDR2(t xtypes.Type) bool {
	if s, ok := t.(*xtypes.Struct); ok && slices.ContainsFunc(s.Members, func(m *xtypes.Member) bool { return m.Optional }) {
		return true
	}
	return isAggregate(t) && t.(xtypes.Named).Declaration().Extensibility != xtypes.Final
}
