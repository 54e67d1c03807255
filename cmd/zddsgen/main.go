// Zddsgen turns IDL and ROS 2 interface files into Go packages.
//
// Run it with no arguments for its flags, or see docs/idl.md. In a package:
//
//	//go:generate go tool zddsgen robot.idl
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/zdds-go/zdds/codegen"
	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/runtime/ros2/msgs"
)

// The exit statuses.
const (
	exitBadInput = 1
	exitBadCall  = 2
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	c, err := parseArgs(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "zddsgen: %v\n\n%s", err, usage)
		return exitBadCall
	case c.version:
		fmt.Fprintln(stdout, "zddsgen", version())
		return 0
	}
	if err := c.run(stdout, stderr); err != nil {
		if _, positioned := errors.AsType[idl.Diagnostics](err); !positioned {
			fmt.Fprint(stderr, "zddsgen: ")
		}
		fmt.Fprintln(stderr, err)
		return exitBadInput
	}
	return 0
}

func (c *call) run(stdout, stderr io.Writer) error {
	c.idl.Bundled = msgs.Definitions
	prog, err := idl.Load(c.files, c.idl)
	if err != nil {
		return err
	}
	warn(stderr, prog.Diagnostics)
	target, err := codegen.OpenTarget(c.dir)
	if err != nil {
		return err
	}
	opts := codegen.Options{
		Package: c.pkg, Split: c.split, ImportPath: target.ImportPath(), CodecsOnly: c.codecsOnly, SourceName: target.SourceName,
	}
	if opts.Package == "" {
		opts.Package = target.Package()
	}
	opts.Use, err = target.LoadPackages(c.use)
	if err != nil {
		return fmt.Errorf("-use: %w", err)
	}
	if c.list {
		return list(stdout, prog, opts)
	}
	files, warnings, err := codegen.Generate(prog, opts)
	if err != nil {
		return err
	}
	warn(stderr, warnings)
	if len(files) == 0 {
		fmt.Fprintln(stderr, "zddsgen: warning: there is no type or constant to generate")
	}
	return target.Write(prog, opts.Package, files)
}

func warn(stderr io.Writer, warnings idl.Diagnostics) {
	for _, w := range warnings {
		fmt.Fprintln(stderr, w)
	}
}

func list(stdout io.Writer, prog *idl.Program, opts codegen.Options) error {
	types, err := codegen.List(prog, opts)
	if err != nil {
		return err
	}
	out := json.NewEncoder(stdout)
	for _, t := range types {
		if err := out.Encode(t); err != nil {
			return err
		}
	}
	return nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
