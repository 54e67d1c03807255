package moduletest

import (
	"slices"
	"strings"
	"testing"
)

// What the generator and a program without security may link, besides the standard library.
var (
	frontEnd  = []string{"idl/...", "internal/textfile", "internal/xmltree", "xtypes", "github.com/alecthomas/participle/...", "golang.org/x/text/..."}
	generator = append([]string{"codegen", "xtypes/...", "github.com/dave/jennifer/...", "golang.org/x/tools/...", "golang.org/x/mod/...", "golang.org/x/sync/..."}, frontEnd...)
	internals = []string{"internal/...", "runtime/internal/...", "runtime/qos", "xtypes/...", "golang.org/x/net/...", "golang.org/x/sys/..."}
	secured   = []string{"runtime/security/...", "github.com/smallstep/pkcs7/...", "golang.org/x/text/..."}
	// The MCAP library imports its tests' libraries outside its tests.
	mcap = []string{
		"github.com/foxglove/mcap/...", "github.com/klauspost/compress/...", "github.com/pierrec/lz4/...",
		"github.com/stretchr/testify/...", "github.com/davecgh/go-spew/...", "github.com/pmezard/go-difflib/...", "gopkg.in/yaml.v3",
	}
	// The bridge's client of NATS, and that of Prometheus for its metrics.
	natsClient = []string{
		"github.com/nats-io/nats.go/...", "github.com/nats-io/nkeys", "github.com/nats-io/nuid", "github.com/klauspost/compress/...", "golang.org/x/crypto/...",
		"github.com/prometheus/...", "github.com/beorn7/perks/...", "github.com/cespare/xxhash/...", "github.com/munnerz/goautoneg", "google.golang.org/protobuf/...",
	}
	program = append([]string{"runtime/dds"}, internals...)
)

// importRules says all that packages may depend on, directly or not, besides the standard
// library. The first rule that names a package applies. A pattern is as for the go command.
var importRules = []struct {
	packages string
	may      []string
}{
	{"xtypes", nil},
	{"xtypes/cdr", nil},
	// The generator's own output bootstraps because, with -codecs-only, it needs only cdr.
	{"xtypes/typeobject/internal/xt", []string{"xtypes/cdr"}},
	{"runtime/internal/typelookup/rpc", []string{"xtypes/cdr"}},
	{"xtypes/...", []string{"xtypes/..."}},
	{"idl/...", frontEnd},
	{"codegen/...", generator},
	{"cmd/zddsgen", append([]string{"runtime/ros2/msgs"}, generator...)},

	{"runtime/internal/wire", nil},
	{"runtime/qos", []string{"internal/enumtext", "internal/fnmatch", "internal/partition", "xtypes/cdr"}},
	// What the runtime shares with the commands knows nothing of the rest of the runtime.
	{"internal/matching", []string{"internal/...", "runtime/qos", "xtypes/..."}},
	{"runtime/internal/testkit", append([]string{"runtime/ddstest"}, program...)},
	{"runtime/internal/...", internals},
	{"runtime/security/...", append(secured, internals...)},
	// SROS 2's variables can ask for security.
	{"runtime/ros2/rosidl", []string{"xtypes/..."}},
	{"runtime/ros2/msgs/...", append([]string{"runtime/ros2/msgs/...", "runtime/ros2/rosidl"}, program...)},
	{"runtime/ros2/...", slices.Concat([]string{"runtime/ros2/...", "runtime/rpc", "go.yaml.in/yaml/..."}, secured, program)},
	{"runtime/store", append([]string{"go.etcd.io/bbolt/..."}, internals...)},
	{"runtime/qosxml", []string{"internal/...", "runtime/qos", "xtypes/cdr", "golang.org/x/text/..."}},
	{"runtime/record/...", slices.Concat([]string{"runtime/record/...", "runtime/ros2/...", "runtime/rpc", "runtime/watch", "go.yaml.in/yaml/..."}, mcap, frontEnd, secured, program)},
	{"runtime/ddsmetrics", append([]string{"github.com/prometheus/...", "github.com/beorn7/...", "github.com/cespare/...", "github.com/munnerz/...", "google.golang.org/protobuf/...", "go.yaml.in/yaml/..."}, program...)},
	{"runtime/bridge", slices.Concat([]string{"runtime/ros2/...", "runtime/rpc", "runtime/watch", "go.yaml.in/yaml/..."}, natsClient, secured, program)},
	{"runtime/...", program},
	{"examples/quickstart", program},
}

func TestImportsRunOneWay(t *testing.T) {
	all := packages(t)
	standard := map[string]bool{}
	for _, p := range all {
		standard[p.ImportPath] = p.Standard
	}
	ruled := map[string]bool{}
	for _, rule := range importRules {
		applied := false
		for _, p := range all {
			dir, ours := p.dir()
			if !ours || ruled[dir] || !matches(rule.packages, dir) {
				continue
			}
			ruled[dir], applied = true, true
			for _, dependency := range p.Deps {
				name := strings.TrimPrefix(dependency, module)
				if !standard[dependency] && !slices.ContainsFunc(rule.may, func(pattern string) bool { return matches(pattern, name) }) {
					t.Errorf("%s depends on %s", dir, name)
				}
			}
		}
		if !applied {
			t.Errorf("the rule for %s applies to no package", rule.packages)
		}
	}
}

func matches(pattern, name string) bool {
	parent, wild := strings.CutSuffix(pattern, "/...")
	return name == parent || wild && strings.HasPrefix(name, parent+"/")
}
