package main

import (
	"errors"
	"flag"
	"fmt"
	"go/token"
	"io"
	"strings"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

const usage = `usage: zddsgen [flags] file...

Writes Go for IDL or XML files, ROS 2 .msg, .srv and .action files, or ROS packages and workspaces.

  -I dir               search dir for included files and ROS packages; may be repeated
  -D name[=value]      define a macro; may be repeated
  -o dir               write to dir, creating it (default: the current folder)
  -package name        the Go package's name (default: that of the package in dir)
  -split               write a Go package for each module or ROS package, in folders under dir
  -use package         refer to the types generated in a Go package; may be repeated
  -extensibility kind  final, appendable or mutable, for types that state none (default: final)
  -union-ids-from-one  number union branches from 1 in TypeObjects, as Cyclone DDS after 11.0.1 does
  -codecs-only         leave out writers, readers and TypeObjects
  -list                write no Go; print a line of JSON for each type
  -version             print the version
`

// A call is a parsed command line.
type call struct {
	files, use                       []string
	idl                              idl.Options
	dir, pkg                         string
	codecsOnly, split, list, version bool
}

func parseArgs(args []string) (*call, error) {
	c := &call{}
	flags := c.flagSet()
	// Flags may follow files, and -I and -D may touch their values, as with C compilers.
	for len(args) > 0 {
		arg := args[0]
		n := 1
		switch name := strings.TrimLeft(arg, "-"); {
		case arg == "--":
			c.files, n = append(c.files, args[1:]...), len(args)
		case name == arg || name == "":
			c.files = append(c.files, arg)
		case len(arg) > 2 && (arg[1] == 'I' || arg[1] == 'D') && arg[2] != '=':
			if err := flags.Parse([]string{arg[:2], arg[2:]}); err != nil {
				return nil, err
			}
		default:
			if f := flags.Lookup(name); f != nil && f.DefValue != "false" {
				n = min(2, len(args))
			}
			if err := flags.Parse(args[:n]); err != nil {
				return nil, err
			}
		}
		args = args[n:]
	}
	if len(c.files) == 0 && !c.version {
		return nil, errors.New("no input files")
	}
	return c, nil
}

func (c *call) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("zddsgen", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	repeated := func(name string, values *[]string) {
		flags.Func(name, "", func(s string) error {
			*values = append(*values, s)
			if s == "" {
				return errors.New("it is empty")
			}
			return nil
		})
	}
	repeated("I", &c.idl.IncludeDirs)
	repeated("D", &c.idl.Defines)
	repeated("use", &c.use)
	flags.StringVar(&c.dir, "o", ".", "")
	flags.Func("package", "", func(s string) error {
		c.pkg = s
		if !token.IsIdentifier(s) || s == "_" {
			return errors.New("it is not a name for a Go package")
		}
		return nil
	})
	flags.Func("extensibility", "", func(s string) error {
		for _, x := range []xtypes.Extensibility{xtypes.Final, xtypes.Appendable, xtypes.Mutable} {
			c.idl.Extensibility = x
			if x.String() == s {
				return nil
			}
		}
		return fmt.Errorf("want %v, %v or %v", xtypes.Final, xtypes.Appendable, xtypes.Mutable)
	})
	flags.BoolVar(&c.idl.UnionIDsFromOne, "union-ids-from-one", false, "")
	flags.BoolVar(&c.codecsOnly, "codecs-only", false, "")
	flags.BoolVar(&c.split, "split", false, "")
	flags.BoolVar(&c.list, "list", false, "")
	flags.BoolVar(&c.version, "version", false, "")
	return flags
}
