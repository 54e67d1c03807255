// Package idl compiles interface files into the [xtypes] model.
//
// It reads OMG IDL 4.2 with the annotations of DDS-XTypes 1.3 and the dialects
// of the common DDS vendors, types in XML, and ROS 2's .msg, .srv and .action files.
// A file is decoded, split into tokens, preprocessed, parsed and then checked;
// [Load] runs all of these.
package idl

import (
	"io/fs"

	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/xtypes"
)

// Options configure [Load]. The zero value works.
type Options struct {
	// IncludeDirs are searched in order for included files, and for the ROS
	// packages that messages refer to, which may lie at any depth. Those are
	// looked for last under each prefix of AMENT_PREFIX_PATH.
	IncludeDirs []string
	// Defines are macros, each as "name" or "name=value".
	Defines []string
	// Extensibility is that of structs and unions that state none.
	Extensibility xtypes.Extensibility
	// UnionIDsFromOne numbers the branches of final and appendable unions from
	// 1, as those of mutable unions always are. Released versions of Cyclone
	// DDS number them from 0.
	UnionIDsFromOne bool
	// FS is where files are read. Nil is the operating system. In any other,
	// the search for ROS packages follows no link to a folder and ignores the environment.
	FS fs.FS
	// Bundled holds the messages of ROS packages that are found nowhere else,
	// by paths such as std_msgs/msg/Header.msg. It may be nil.
	Bundled fs.FS
}

// Program is a set of compiled files.
type Program struct {
	// Files are the files given and all that they use, each once, and each
	// after those it uses.
	Files []*File
	// Diagnostics are the errors and warnings, by file and position.
	Diagnostics Diagnostics

	sources map[string]*source.File
}

// File is one source file.
type File struct {
	// Path is the path as given, or as joined to the folder it was found in.
	Path string
	// Root is set if the file was given to Load, itself or by its folder.
	Root bool
	// ROS is set for a .msg, .srv or .action file, and for IDL with ROS's
	// modules: pkg::msg, pkg::srv or pkg::action. That is then its Module.
	ROS bool
	// Module is the scoped name of the module that holds the file's first
	// declaration; it is empty at the top level.
	Module string
	// Decls are the file's declarations in the order in which they end.
	Decls []*Decl
}

// Decl is the declaration of a type or of a constant: one of Type and Const is set.
type Decl struct {
	Pos   Position
	Type  xtypes.Named
	Const *Const
	// Module is the scoped name of the innermost module that holds the declaration,
	// or in a ROS file the name of its package. It is empty at the top level.
	Module string
	// NoTopic, if not empty, says why the type must get no writer or reader.
	// A warning has said the same.
	NoTopic string
}

// Const is a named constant.
type Const struct {
	Name  string // scoped
	Type  xtypes.Type
	Value xtypes.Value
	Doc   string
}

// Name returns the scoped name that d declares.
func (d *Decl) Name() string {
	if d.Const != nil {
		return d.Const.Name
	}
	return d.Type.Declaration().Name
}

// Lookup returns the declaration with the given scoped name, or nil.
func (p *Program) Lookup(name string) *Decl {
	for _, f := range p.Files {
		for _, d := range f.Decls {
			if d.Name() == name {
				return d
			}
		}
	}
	return nil
}
