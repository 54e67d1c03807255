package ros2

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/zdds-go/zdds/internal/rosnames"
)

// arguments are what a command line says after --ros-args.
type arguments struct {
	remappings []remapRule
	overrides  []override // later ones win
	enclave    string
	// logLevels are by logger, with "" for the default.
	logLevels map[string]slog.Level
	noRosout  bool
}

// NonROSArgs returns a command line without its --ros-args sections, for a program's own flags:
//
//	flag.CommandLine.Parse(ros2.NonROSArgs(os.Args[1:]))
func NonROSArgs(args []string) []string {
	_, others := splitArguments(args)
	return others
}

// splitArguments parts what lies between --ros-args and the next -- from the rest.
func splitArguments(args []string) (ros, others []string) {
	within := false
	for _, arg := range args {
		switch {
		case arg == "--ros-args":
			within = true
		case !within:
			others = append(others, arg)
		case arg == "--":
			within = false
		default:
			ros = append(ros, arg)
		}
	}
	return ros, others
}

func parseArguments(args []string) (a arguments, err error) {
	withValue := map[string]func(string) error{
		"-r": a.addRemapping, "--remap": a.addRemapping, "-p": a.addOverride, "--param": a.addOverride,
		"-e": a.setEnclave, "--enclave": a.setEnclave, "--params-file": a.addParameterFile, "--log-level": a.setLogLevel,
		"--log-config-file": ignore, "--log-file-name": ignore, // both are for ROS's own log files
	}
	var unused bool // a node writes no logs but /rosout
	switches := map[string]*bool{"rosout-logs": &a.noRosout, "stdout-logs": &unused, "external-lib-logs": &unused}
	for rest, _ := splitArguments(args); len(rest) > 0; rest = rest[1:] {
		flag := rest[0]
		verb, subject, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "-")
		switch {
		case (verb == "enable" || verb == "disable") && switches[subject] != nil:
			*switches[subject] = verb == "disable"
		case withValue[flag] == nil:
			return a, fmt.Errorf("--ros-args has no flag %q; end it with -- before the program's own", flag)
		case len(rest) == 1:
			return a, fmt.Errorf("%s needs a value", flag)
		default:
			rest = rest[1:]
			if err := withValue[flag](rest[0]); err != nil {
				return a, fmt.Errorf("%s %q: %w", flag, rest[0], err)
			}
		}
	}
	return a, nil
}

func ignore(string) error { return nil }

func (a *arguments) addRemapping(text string) error {
	rule, err := parseRemapRule(text)
	a.remappings = append(a.remappings, rule)
	return err
}

func (a *arguments) addOverride(text string) error {
	name, value, ok := strings.Cut(text, ":=")
	node := "/**"
	if before, after, found := strings.Cut(name, ":"); found {
		node, name = before, after
	}
	if !ok || name == "" || value == "" {
		return errors.New("want [node:]name:=value")
	}
	if !strings.Contains(node, "/") { // as in a remapping, a bare name is that of a node in any namespace
		if err := checkNodeName(node); err != nil {
			return err
		}
		node = "/**/" + node
	}
	parsed, err := ParseParameterValue(value)
	a.overrides = append(a.overrides, override{rosnames.Full(node), name, parsed, "-p " + text})
	return err
}

func (a *arguments) setEnclave(name string) error {
	a.enclave = name
	return checkNamespace(name)
}

// levelFatal is ROS's level above that of errors.
const levelFatal = slog.LevelError + 4

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError, "fatal": levelFatal}

func (a *arguments) setLogLevel(text string) error {
	logger, name, ok := strings.Cut(text, ":=")
	if !ok {
		logger, name = "", text
	}
	level, ok := logLevels[strings.ToLower(name)]
	if !ok {
		return errors.New("want debug, info, warn, error or fatal")
	}
	if a.logLevels == nil {
		a.logLevels = map[string]slog.Level{}
	}
	a.logLevels[logger] = level
	return nil
}
