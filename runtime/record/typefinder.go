package record

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs"
	"github.com/zdds-go/zdds/xtypes"
)

// fetchTime is how long a writer is given to hand over its type, while its samples queue.
const fetchTime = 3 * time.Second

// A typeFinder finds the types of writers.
type typeFinder struct {
	participant *dds.Participant
	given       func(*dds.Publication) xtypes.Named

	mu    sync.Mutex
	graph *ros2.Graph // nil until a node must be asked
	// local has the outcomes of findLocally, by type name and ROS's hash.
	local map[[2]string]func() (xtypes.Named, error)
}

func (f *typeFinder) find(ctx context.Context, w *dds.Publication) (xtypes.Named, error) {
	if w.HasTypeInformation {
		ctx, cancel := context.WithTimeout(ctx, fetchTime)
		defer cancel()
		// A minimal TypeObject has no names, and so is no use to a viewer.
		if remote, err := f.participant.FetchEndpointType(ctx, w.GUID); err == nil && remote.Model.Declaration().Name != "" {
			return remote.Model, nil
		}
	}
	key := [2]string{w.TypeName, userdata.AnnouncedHash(w.QoS.UserData)}
	f.mu.Lock()
	if f.local == nil {
		f.local = map[[2]string]func() (xtypes.Named, error){}
	}
	if f.local[key] == nil {
		f.local[key] = sync.OnceValues(func() (xtypes.Named, error) { return f.findLocally(w) })
	}
	outcome := f.local[key]
	f.mu.Unlock()
	model, err := outcome()
	if err != nil && userdata.AnnouncedHash(w.QoS.UserData) != "" {
		if described, err := f.askNode(ctx, w); err == nil {
			return described, nil
		}
	}
	return model, err
}

func (f *typeFinder) findLocally(w *dds.Publication) (xtypes.Named, error) {
	var candidates []xtypes.Named
	if f.given != nil {
		candidates = append(candidates, f.given(w))
	}
	name, isROS := ros2.ROSType(w.TypeName)
	if isROS {
		candidates = append(candidates, loadROS(name, idl.Options{}), loadROS(name, idl.Options{FS: msgs.Definitions, IncludeDirs: []string{"."}}))
	} else {
		name = w.TypeName
	}
	err := fmt.Errorf("its writer gives only the name of %q", name)
	for _, model := range candidates {
		if model == nil {
			continue
		}
		if wanted := userdata.AnnouncedHash(w.QoS.UserData); wanted == "" || rostype.HasHash(model, wanted) {
			return model, nil
		}
		err = fmt.Errorf("its writer has another definition of %q than the one that is found here", name)
	}
	return nil, err
}

func loadROS(name string, options idl.Options) xtypes.Named {
	program, _ := idl.Load([]string{name}, options) // after an error it declares nothing
	if decl := program.Lookup(strings.ReplaceAll(name, "/", "::")); decl != nil {
		return decl.Type
	}
	return nil
}

// askNode uses the service by which nodes describe their types, from Iron on.
func (f *typeFinder) askNode(ctx context.Context, w *dds.Publication) (_ xtypes.Named, err error) {
	f.mu.Lock()
	if f.graph == nil {
		f.graph, err = ros2.NewGraph(f.participant)
	}
	graph := f.graph
	f.mu.Unlock()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	return graph.FetchType(ctx, w.GUID)
}

// close is called when no type is being found.
func (f *typeFinder) close() {
	if f.graph != nil {
		_ = f.graph.Close() // it only reads
	}
}
