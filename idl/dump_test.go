package idl_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// dump prints every field of a program that is not zero, a line for each
// declaration and member, so that no change to the model goes unseen.
func dump(prog *idl.Program) string {
	var b strings.Builder
	for _, f := range prog.Files {
		fmt.Fprintf(&b, "file %s%s\n", filepath.ToSlash(f.Path), fields(idl.File{Root: f.Root, ROS: f.ROS, Module: f.Module}))
		for _, d := range f.Decls {
			if d.Const != nil {
				fmt.Fprintf(&b, "const%s\n", fields(*d.Const))
			} else {
				fmt.Fprintf(&b, "%v%s%s\n", d.Type.Kind(), fields(idl.Decl{NoTopic: d.NoTopic}), fields(d.Type))
			}
		}
	}
	return b.String()
}

func fields(of any) string {
	var line, below string
	for field, value := range reflect.Indirect(reflect.ValueOf(of)).Fields() {
		switch {
		case value.IsZero() || field.Name == "NameHash":
		case field.Name == "Name":
			line += " " + value.String()
		case field.Anonymous:
			line += fields(value.Interface())
		case value.Kind() == reflect.Bool:
			line += " " + field.Name
		case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Pointer:
			for i := range value.Len() {
				below += "\n  " + field.Name + ":" + fields(value.Index(i).Interface())
			}
		default:
			line += " " + field.Name + "=" + show(value.Interface())
		}
	}
	return line + below
}

func show(value any) string {
	switch v := value.(type) {
	case string, xtypes.StringValue:
		return fmt.Sprintf("%q", v)
	case xtypes.ListValue:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = show(item)
		}
		return "[" + strings.Join(items, " ") + "]"
	case xtypes.Discriminator:
		return "(" + fields(v)[1:] + ")"
	case *xtypes.Sequence:
		return v.String() + elementFlags(v.Elem)
	case *xtypes.Array:
		return v.String() + elementFlags(v.Elem)
	}
	return fmt.Sprint(value)
}

func elementFlags(e xtypes.Element) string {
	e.Type = nil
	return strings.ReplaceAll(fields(e), " ", " Elem.")
}
