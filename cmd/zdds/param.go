package main

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/parameters"
	"github.com/zdds-go/zdds/internal/rosnames"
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

// ask waits for the node, and runs calls with a client of it.
func ask[T any](ctx context.Context, s *session, f *nodeFlags, calls func(context.Context, *ros2.ParameterClient) (T, error)) (none T, _ error) {
	name, limit := rosnames.Full(f.Node), time.Duration(f.Timeout)
	domain, _, err := s.awaitGraph(ctx, limit, "node", name, func(now ros2.Snapshot) (names []string) {
		for _, n := range now.Nodes {
			names = append(names, n.Name)
		}
		return names
	})
	if err != nil {
		return none, err
	}
	client, err := ros2.NewParameterClient(domain.Participant, name)
	if err != nil {
		return none, err
	}
	defer client.Close()
	return once(ctx, limit, name, func(ctx context.Context) (T, error) { return calls(ctx, client) })
}

type paramListCommand struct {
	nodeFlags `embed:""`
}

func (c *paramListCommand) Run(ctx context.Context, s *session) error {
	names, err := ask(ctx, s, &c.nodeFlags, func(ctx context.Context, node *ros2.ParameterClient) ([]string, error) { return node.List(ctx) })
	if err != nil {
		return err
	}
	var out page
	for _, name := range names {
		out.line("%s", name)
	}
	return out.print(s.stdout)
}

type paramGetCommand struct {
	nodeFlags `embed:""`
	Name      string `arg:"" help:"The parameter."`
}

func (c *paramGetCommand) Run(ctx context.Context, s *session) error {
	value, err := ask(ctx, s, &c.nodeFlags, func(ctx context.Context, node *ros2.ParameterClient) (parameters.JSON, error) {
		value, err := node.Get(ctx, c.Name)
		return parameters.JSON(value), err
	})
	if err != nil {
		return err
	}
	return printJSON(s.stdout, value)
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
	_, err := ask(ctx, s, &c.nodeFlags, func(ctx context.Context, node *ros2.ParameterClient) (struct{}, error) {
		return struct{}{}, parameters.Set(ctx, node, c.Name, c.Value)
	})
	return err
}
