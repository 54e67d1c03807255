package main

import (
	"fmt"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/dds"
)

const description = `Look inside a DDS or ROS 2 system.

A topic is a DDS name, or a ROS name such as /imu. The ZDDS_ and ROS_ variables of the environment set what the flags do not.

Exit status: 0 success, 1 failure, 2 bad call, 3 nothing found in time, 4 doctor or compat found a problem, 130 interrupted.`

type cli struct {
	Network networkFlags     `embed:"" group:"Network flags"`
	Version kong.VersionFlag `help:"Print the version."`

	Ls     lsCommand     `cmd:"" help:"List participants and topics, and ROS nodes, services and actions."`
	Echo   echoCommand   `cmd:"" help:"Print a topic's samples as JSON."`
	Pub    pubCommand    `cmd:"" help:"Publish samples from JSON or YAML."`
	Record recordCommand `cmd:"" help:"Record topics in an MCAP file."`
	Replay replayCommand `cmd:"" help:"Publish a recording again."`
	Info   infoCommand   `cmd:"" help:"Say what a recording holds."`
	Call   callCommand   `cmd:"" help:"Call a ROS service."`
	Action actionCommand `cmd:"" help:"Send a goal to a ROS action."`
	Param  paramCommand  `cmd:"" help:"List, get and set a ROS node's parameters."`
	Bridge bridgeCommand `cmd:"" help:"Carry topics, services and actions between sites, over NATS."`
	Type   typeCommand   `cmd:"" help:"Print a topic's type as IDL."`
	Compat compatCommand `cmd:"" help:"Say whether two versions of some types read each other."`
	Doctor doctorCommand `cmd:"" help:"Say why nothing arrives."`
	Web    webCommand    `cmd:"" help:"Show the system in a browser."`
	Perf   perfCommand   `cmd:"" help:"Measure latency and throughput."`
	Keys   keysCommand   `cmd:"" help:"Make keys for DDS-Security."`
}

type networkFlags struct {
	Domain    *int          `short:"d" placeholder:"N" help:"Join this domain. The default is ZDDS_DOMAIN, ROS_DOMAIN_ID or 0."`
	DomainTag string        `placeholder:"TAG" help:"See only participants with this domain tag."`
	Peers     []string      `placeholder:"HOST" help:"Also look at these hosts, where multicast does not reach."`
	Interface []string      `placeholder:"NAME" help:"Use only these interfaces: names, patterns, addresses or subnets."`
	Discovery dds.Discovery `placeholder:"RANGE" help:"Look on the subnet (the default), on localhost, or only at peers."`
	Keys      string        `placeholder:"DIR" env:"ZDDS_KEYS" help:"Join a secured domain with this participant folder."`
}

// parse returns the command to run, or else nil and the exit status.
func parse(args []string, s *session) (command *kong.Context, status int) {
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(len(args), 1):len(args):len(args)], "--help")
	}
	answered := false // by --help or --version
	var flags cli
	parser := kong.Must(&flags,
		kong.Name("zdds"), kong.Description(description), kong.Vars{"version": "zdds " + version()},
		kong.Writers(s.stdout, s.stderr), kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 110}),
	)
	command, err := parser.Parse(protectNegativeValue(args))
	switch {
	case answered:
		return nil, 0
	case err != nil:
		fmt.Fprintf(s.stderr, "zdds: %s\nAdd --help to see the usage.\n", shown.Escape(err.Error()))
		return nil, exit.BadCall
	}
	s.name, s.flags = "zdds "+command.Selected().Path(), flags.Network
	return command, 0
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
