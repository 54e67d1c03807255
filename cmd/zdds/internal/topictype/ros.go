package topictype

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// firstHashed returns the first endpoint of a type that announces a hash of it, and the hash, if there is one.
func firstHashed(t survey.Topic, typeName string) (_ dds.EndpointInfo, hash string) {
	for _, w := range t.Writers {
		if hash := userdata.AnnouncedHash(w.QoS.UserData); hash != "" && w.TypeName == typeName {
			return w.EndpointInfo, hash
		}
	}
	for _, r := range t.WithoutWatchers().Readers {
		if hash := userdata.AnnouncedHash(r.QoS.UserData); hash != "" && r.TypeName == typeName {
			return r.EndpointInfo, hash
		}
	}
	return dds.EndpointInfo{}, ""
}

// fromNode asks the node of an endpoint to describe its type.
func fromNode(ctx context.Context, domain *survey.Survey, of dds.EndpointInfo) (*Type, error) {
	graph, err := domain.ROSGraph()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, FetchTime)
	defer cancel()
	model, err := graph.FetchType(ctx, of.GUID)
	if err != nil {
		return nil, err
	}
	t, err := dynamic.NewType(model)
	if err != nil {
		return nil, err
	}
	return &Type{Type: t, Name: of.TypeName, ROS: true}, nil
}

// interfaceOf returns the file that a ROS type is from: std_srvs/srv/Empty for std_srvs/srv/Empty_Request.
func interfaceOf(rosType string) string {
	if strings.Contains(rosType, "/msg/") {
		return rosType
	}
	for _, part := range []string{"_Request", "_Response", "_Event", "_SendGoal", "_GetResult", "_FeedbackMessage"} {
		rosType = strings.TrimSuffix(rosType, part)
	}
	return rosType
}

// A StaleError says that a server announces the hash of another definition than the one at hand.
type StaleError struct{ Type string }

func (e *StaleError) Error() string {
	return fmt.Sprintf("the server has another definition of %q", e.Type)
}

// Finder returns what finds the messages of a server's service or action in the files. It fails with
// a [*ChoiceError] if they lack it, and with a [*StaleError] if either side would misread the other.
func (f Files) Finder(p *dds.Participant, server ros2.Endpoint) (ros2.TypeFinder, error) {
	program, err := f.compile(ROSName(server.Type))
	if err != nil {
		return nil, err
	}
	find := func(name string) (xtypes.Type, error) {
		decl := lookUp(program, name)
		if decl == nil {
			return nil, &ChoiceError{server.Type, structsOf(program)}
		}
		return decl.Type, nil
	}
	check := func(e dds.EndpointInfo, userData []byte) error {
		name := ROSName(e.TypeName)
		if e.GUID.Prefix != server.GUID.Prefix || interfaceOf(name) != server.Type {
			return nil
		}
		model, err := find(name)
		if hash := userdata.AnnouncedHash(userData); err == nil && hash != "" && !rostype.HasHash(model, hash) {
			return &StaleError{server.Type}
		}
		return err
	}
	for _, w := range p.Publications() {
		err = cmp.Or(err, check(w.EndpointInfo, w.QoS.UserData))
	}
	for _, r := range p.Subscriptions() {
		err = cmp.Or(err, check(r.EndpointInfo, r.QoS.UserData))
	}
	return find, err
}
