package rosclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/samples"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/cmd/zdds/internal/waiting"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// An interfaceKind is services or actions.
type interfaceKind struct {
	noun string
	all  func(ros2.Snapshot) []ros2.Interface
}

var (
	services = interfaceKind{"service", func(s ros2.Snapshot) []ros2.Interface { return s.Services }}
	actions  = interfaceKind{"action", func(s ros2.Snapshot) []ros2.Interface { return s.Actions }}
)

// A server is one of a service or an action.
type server struct {
	ros2.Endpoint
	name   string
	domain *survey.Survey
	graph  *ros2.Graph
	// models are those of its messages, by name. They have the defaults that a service's type lacks.
	models map[string]xtypes.Type
}

// findServer waits until a service or an action has a server.
func findServer(ctx context.Context, domain *survey.Survey, kind interfaceKind, r *Request) (*server, error) {
	found := &server{name: rosnames.Full(r.Name), domain: domain, models: map[string]xtypes.Type{}}
	var err error
	found.graph, err = awaitName(ctx, domain, r.Limit, kind.noun, found.name, func(now ros2.Snapshot) (served []string) {
		for _, i := range kind.all(now) {
			if len(i.Providers) > 0 && (i.Name == found.name || !rosnames.IsStandardService(i.Providers[0].Type)) {
				served = append(served, i.Name)
			}
			if len(i.Providers) > 0 && i.Name == found.name {
				found.Endpoint = i.Providers[0]
			}
		}
		return served
	})
	return found, err
}

// awaitName waits until a name is among those that list finds in the ROS graph.
func awaitName(ctx context.Context, domain *survey.Survey, limit waiting.Limit, noun, name string, list func(ros2.Snapshot) []string) (*ros2.Graph, error) {
	if _, err := ros2.DDSTopic(name); err != nil {
		return nil, exit.Errorf(exit.BadCall, "%q is not a ROS name, such as /arm/reset", name)
	}
	graph, err := domain.ROSGraph()
	if err != nil {
		return nil, err
	}
	return graph, limit.Await(ctx, func(ctx context.Context) error {
		last, err := graph.Wait(ctx, func(now ros2.Snapshot) bool { return slices.Contains(list(now), name) })
		if err == nil {
			return nil
		}
		others := cmp.Or(domain.BlindSpot(), fmt.Sprintf("those in domain %d are %s", domain.Domain(), shown.Abridged(list(last))))
		return waiting.Missing{Err: err, Reason: fmt.Sprintf("there is no %s %q: %s", noun, name, others)}
	})
}

// typeOfServer builds a server's type from files, or failing that from what its node describes.
func typeOfServer[T any](ctx context.Context, of *server, source topictype.Source, build func(string, ros2.TypeFinder) (T, error)) (typ T, err error) {
	find, err := source.Finder(of.domain.Participant, of.Endpoint)
	remember := func(name string) (_ xtypes.Type, err error) {
		of.models[name], err = find(name)
		return of.models[name], err
	}
	if err == nil {
		typ, err = build(of.Type, remember)
	}
	_, missing := errors.AsType[*topictype.ChoiceError](err)
	_, stale := errors.AsType[*topictype.StaleError](err)
	switch {
	case len(source.Paths) > 0 && missing:
		return typ, fmt.Errorf("the files of --idl do not declare %q", of.Type)
	case len(source.Paths) > 0 || !missing && !stale:
		return typ, err
	}
	fetching, cancel := context.WithTimeout(ctx, topictype.FetchTime)
	defer cancel()
	find = of.graph.TypeFinder(fetching, of.Endpoint)
	typ, err = build(of.Type, remember)
	if err == nil || ctx.Err() != nil {
		return typ, ctx.Err()
	}
	if stale {
		err = &topictype.StaleError{Type: of.Type}
	}
	onWire, _ := ros2.DDSType(of.Type)
	return typ, source.Unavailable(of.name, cmp.Or(onWire, of.Type), err)
}

// readValue parses the one value that a request gives.
func (of *server) readValue(r *Request, what string, t *cdr.Type) (*dynamic.Value, error) {
	typ, err := dynamic.NewType(of.models[topictype.ROSName(t.Name)])
	if err != nil {
		return nil, err
	}
	var input io.Reader = strings.NewReader(cmp.Or(r.Value, "{}"))
	if r.Value == "-" {
		input = r.Stdin
	}
	var all []*samples.Sample
	for sample, err := range samples.Hold(samples.Read(input, typ), false) {
		if fault, ok := errors.AsType[*samples.Error](err); ok {
			return nil, fmt.Errorf("the %s, line %d: %s", what, fault.Line, fault.Problem)
		} else if err != nil {
			return nil, err
		}
		all = append(all, sample)
	}
	if len(all) != 1 {
		return nil, fmt.Errorf("the input holds %s, and not one", shown.Counted(len(all), what))
	}
	return all[0].Value, all[0].Stamp(time.Now())
}
