//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
)

func TestModuleOutsideTheCheckout(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "outside")
	if err := os.CopyFS(dir, os.DirFS("testdata/outside")); err != nil {
		t.Fatal(err)
	}
	// The host has no network, so the module borrows our requirements and finds them in the module cache.
	host := harness.Loopback(t, harness.Link{})
	build := fmt.Sprintf(`cd %q; export GOPROXY=off
		cp %[2]q/go.mod %[2]q/go.sum .; go mod edit -module example.com/outside
		go mod edit -require github.com/zdds-go/zdds@v0.0.0 -replace github.com/zdds-go/zdds=%[2]q -tool github.com/zdds-go/zdds/cmd/zddsgen
		go generate ./...; go vet ./...; go build -o program .`, dir, harness.Root(t))
	// On a busy machine, compiling can take longer than the harness waits for a program.
	if out, err := host.Command(t.Context(), "sh", "-ec", build).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	got := host.Run(filepath.Join(dir, "program"))

	// The key hash is the MD5 sum of 00000004 52454400.
	const want = "Samples RED true\nTake GREEN true\nOnSample BLUE\n" +
		"0007000004000000524544000100000002000000 {RED 1 2} d36de865fac295155f18df7157b217e6\n"
	if got != want {
		t.Errorf("the program printed\n%swant\n%s", got, want)
	}
}
