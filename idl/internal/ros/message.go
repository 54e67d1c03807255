// Package ros reads ROS 2's .msg, .srv and .action files, and finds them in
// package folders. It turns them into the tokens of the IDL that rosidl would
// write, at the positions of the source, so that one checker serves both.
package ros

import (
	"path/filepath"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/source"
)

// The kinds of interface. Each is also a file extension, a folder and a module.
const (
	Msg    = "msg"
	Srv    = "srv"
	Action = "action"
)

// sectionSuffixes are what the sections of a file add to its name.
var sectionSuffixes = map[string][]string{
	Msg: {""}, Srv: {"_Request", "_Response"}, Action: {"_Goal", "_Result", "_Feedback"},
}

// IsKind reports whether word is msg, srv or action.
func IsKind(word string) bool { return sectionSuffixes[word] != nil }

// KindOf returns the kind of the file at path, or nothing if it is not a ROS interface.
func KindOf(path string) string {
	if ext := strings.ToLower(filepath.Ext(path)); ext != "" && IsKind(ext[1:]) {
		return ext[1:]
	}
	return ""
}

// Name is the name of an interface, such as std_msgs/msg/Header.
type Name struct{ Package, Kind, Type string }

func (n Name) String() string { return n.Package + "/" + n.Kind + "/" + n.Type }

// Scoped returns the name as IDL has it.
func (n Name) Scoped() string { return n.Package + "::" + n.Kind + "::" + n.Type }

// Message is a .msg file or a section of another kind.
type Message struct {
	Name   Name
	Pos    source.Pos
	Fields []*Field
	doc    []string
}

// Field is a field or constant.
type Field struct {
	// Ref is the message that the field holds, if it holds one.
	Ref Name
	// Implied is set if ROS, and not the file, names Ref.
	Implied bool
	// Bare is set if the file gives no package for Ref.
	Bare bool
	Pos  source.Pos

	primitive   string
	stringBound string
	shape       shape
	length      string // of an array, or the bound of a sequence
	name        string
	namePos     source.Pos
	isConstant  bool
	optional    bool
	value       string // an IDL expression
	valuePos    source.Pos
	doc         []string
}

type shape uint8

const (
	scalar shape = iota
	array
	sequence
)

// primitives are the IDL types of ROS's.
var primitives = map[string]string{
	"bool": "boolean", "byte": "octet", "char": "uint8", "float32": "float", "float64": "double",
	"int8": "int8", "int16": "int16", "int32": "int32", "int64": "int64",
	"uint8": "uint8", "uint16": "uint16", "uint32": "uint32", "uint64": "uint64",
	"string": "string", "wstring": "wstring",
}

var (
	uuid     = Name{"unique_identifier_msgs", Msg, "UUID"}
	time     = Name{"builtin_interfaces", Msg, "Time"}
	duration = Name{"builtin_interfaces", Msg, "Duration"}
)

// impliedMessages are the messages that ROS adds to a file's own.
var impliedMessages = map[Name]string{
	uuid: "uint8[16] uuid", time: "int32 sec\nuint32 nanosec", duration: "int32 sec\nuint32 nanosec",
}

// Implied returns the source of a message that a [Field] implies, for when its package is not at hand.
func Implied(name Name) string { return impliedMessages[name] }

// Range is the one common message whose members differ between Humble and Jazzy.
var Range = Name{"sensor_msgs", Msg, "Range"}

// ActionMessages returns the messages in which an action's goal, result and feedback travel.
func ActionMessages(action Name, pos source.Pos) []*Message {
	sibling := func(suffix string) Name { return Name{action.Package, Action, action.Type + suffix} }
	holding := func(ref Name, name string) *Field {
		return &Field{Ref: ref, Implied: true, Pos: pos, name: name, namePos: pos}
	}
	plain := func(primitive, name string) *Field {
		return &Field{primitive: primitive, Pos: pos, name: name, namePos: pos}
	}
	message := func(suffix string, fields ...*Field) *Message {
		return &Message{Name: sibling(suffix), Pos: pos, Fields: fields}
	}
	id := holding(uuid, "goal_id")
	return []*Message{
		message("_SendGoal_Request", id, holding(sibling("_Goal"), "goal")),
		message("_SendGoal_Response", plain("bool", "accepted"), holding(time, "stamp")),
		message("_GetResult_Request", id),
		message("_GetResult_Response", plain("int8", "status"), holding(sibling("_Result"), "result")),
		message("_FeedbackMessage", id, holding(sibling("_Feedback"), "feedback")),
	}
}
