package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// compilerFlags are those of zddsgen that decide what files mean.
type compilerFlags struct {
	Include       []string `short:"I" sep:"none" placeholder:"DIR" help:"Search this folder for included files and ROS packages."`
	Define        []string `short:"D" sep:"none" placeholder:"NAME[=VALUE]" help:"Define a macro."`
	Extensibility string   `enum:"final,appendable,mutable" default:"final" help:"What types that state none have: ${enum}."`
}

func (f *compilerFlags) options() idl.Options {
	kinds := map[string]xtypes.Extensibility{"final": xtypes.Final, "appendable": xtypes.Appendable, "mutable": xtypes.Mutable}
	return idl.Options{IncludeDirs: f.Include, Defines: f.Define, Extensibility: kinds[f.Extensibility]}
}

// fileFlags name the files that types come from if not from the network.
type fileFlags struct {
	IDL      []string      `sep:"none" placeholder:"PATH" help:"Take the type from this IDL, XML or .msg file, ROS package or folder of packages."`
	Compiler compilerFlags `embed:""`
}

func (f *fileFlags) files() topictype.Files {
	return topictype.Files{Paths: f.IDL, Options: f.Compiler.options()}
}

func (f *fileFlags) source(s *session) topictype.Source {
	return topictype.Source{Files: f.files(), Command: s.name}
}

// typeFlags also choose a topic's type.
type typeFlags struct {
	fileFlags `embed:""`
	TypeName  string `name:"type" placeholder:"NAME" help:"Use this type of the files, of the common ROS packages, or of those under AMENT_PREFIX_PATH. The default is the one that the topic announces."`
}

func (f *typeFlags) source(s *session) topictype.Source {
	return topictype.Source{Files: f.files(), Name: f.TypeName, Command: s.name}
}

func (f *typeFlags) Validate() error {
	if len(f.IDL) == 0 && f.TypeName != "" && topictype.ROSName(f.TypeName) == "" {
		return errors.New("--type needs --idl, to say where the type is")
	}
	return f.fileFlags.Validate()
}

func (f *fileFlags) Validate() error {
	for _, path := range f.IDL { // they are compiled only once the topic is found, which may be never
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--idl: %w", err)
		}
	}
	return nil
}
