package main

import (
	"context"
	"regexp"
	"slices"

	"github.com/zdds-go/zdds/cmd/zdds/internal/parameters"
	"github.com/zdds-go/zdds/cmd/zdds/internal/rosclient"
	"github.com/zdds-go/zdds/runtime/ros2"
)

type paramCommand struct {
	List paramListCommand `cmd:"" help:"Print the names of a node's parameters."`
	Get  paramGetCommand  `cmd:"" help:"Print a parameter's value as JSON."`
	Set  paramSetCommand  `cmd:"" help:"Change a parameter."`
}

type nodeFlags struct {
	Node    string `arg:"" help:"The node, such as /arm/driver."`
	Timeout span   `default:"10s" placeholder:"TIME" help:"Give up if the node is not found in this time, and again if it does not reply (${default}). 0 waits for ever."`
}

// ask runs calls with a client of the node.
func (f *nodeFlags) ask(ctx context.Context, s *session, calls func(context.Context, *ros2.ParameterClient) error) error {
	domain, err := s.survey()
	if err != nil {
		return err
	}
	return rosclient.AskNode(ctx, domain, f.Node, s.limit(f.Timeout), calls)
}

type paramListCommand struct {
	nodeFlags `embed:""`
}

func (c *paramListCommand) Run(ctx context.Context, s *session) error {
	return c.ask(ctx, s, func(ctx context.Context, node *ros2.ParameterClient) error {
		names, err := node.List(ctx)
		if err != nil {
			return err
		}
		var out page
		for _, name := range names {
			out.line("%s", name)
		}
		return out.print(s.stdout)
	})
}

type paramGetCommand struct {
	nodeFlags `embed:""`
	Name      string `arg:"" help:"The parameter."`
}

func (c *paramGetCommand) Run(ctx context.Context, s *session) error {
	return c.ask(ctx, s, func(ctx context.Context, node *ros2.ParameterClient) error {
		value, err := node.Get(ctx, c.Name)
		if err != nil {
			return err
		}
		return printJSON(s.stdout, parameters.JSON(value))
	})
}

type paramSetCommand struct {
	nodeFlags `embed:""`
	Name      string `arg:"" help:"The parameter."`
	Value     string `arg:"" help:"The value, as JSON or YAML."`
}

func (*paramSetCommand) Help() string {
	return `The value gets the parameter's type where it can, so 2 sets a double to 2.0 and a string to "2".

    zdds param set /driver max_speed 1.5
    zdds param set /driver joints '[hip, knee]'`
}

var negativeNumber = regexp.MustCompile(`^-[\d.]`)

// protectNegativeValue moves the value of param set behind --, if it would be taken for a flag.
func protectNegativeValue(args []string) []string {
	command, value := slices.Index(args, "param"), slices.IndexFunc(args, negativeNumber.MatchString)
	if command < 0 || value < command || !slices.Contains(args[command:value], "set") || slices.Contains(args, "--") {
		return args
	}
	return slices.Concat(args[:value], args[value+1:], []string{"--", args[value]})
}

func (c *paramSetCommand) Run(ctx context.Context, s *session) error {
	return c.ask(ctx, s, func(ctx context.Context, node *ros2.ParameterClient) error {
		return parameters.Set(ctx, node, c.Name, c.Value)
	})
}
