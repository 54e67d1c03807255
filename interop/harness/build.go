//go:build interop

package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Program is one of the programs that exist for each implementation.
type Program string

// The test peer and the benchmark worker.
const (
	PeerProgram  Program = "peer"
	BenchProgram Program = "bench"
)

var goPackages = map[Program]string{PeerProgram: "./interop/peers/zddspeer", BenchProgram: "./interop/bench/worker"}

// Build returns the path of the implementation's program, compiling what the cache lacks.
func (i Implementation) Build(t T, program Program) string {
	t.Helper()
	if i.Vendor == VendorZDDS {
		if len(i.idl) > 0 {
			t.Fatalf("the zdds peer has only its own types: use Inside")
		}
		return GoProgram(t, goPackages[program])
	}
	return once(fmt.Sprint(i.Vendor, program, i.idl, i.prefix), func() string { return i.buildNative(t, program) })
}

// GoProgram builds a main package, given relative to the module's root, and returns the program's path.
func GoProgram(t T, pkg string) string {
	t.Helper()
	return once(pkg, func() string {
		program := filepath.Join(Root(t), "bin", filepath.Base(pkg))
		defer lock(t, program)()
		runIn(t, Root(t), "go", "build", "-buildvcs=false", "-tags=interop", "-o", program, pkg)
		return program
	})
}

// Root returns the folder of the module.
func Root(t T) string {
	t.Helper()
	return once("root", func() string { return filepath.Dir(strings.TrimSpace(runIn(t, "", "go", "env", "GOMOD"))) })
}

// toolchain is how a vendor's programs are made. Each command runs in the shell, in the folder of its results.
type toolchain struct {
	packages string
	backend  string
	generate string // given the IDL files as arguments
	compile  string
	link     string
}

var toolchains = map[Vendor]toolchain{
	VendorCyclone: {
		packages: "cyclonedds-dev cyclonedds-tools pkgconf",
		backend:  "cyclone.c",
		generate: `for f; do idlc $INCLUDE "$f"; done; gcc -O2 $(pkg-config --cflags CycloneDDS) -c *.c`,
		compile:  "gcc -O2 -Wall -Wextra $(pkg-config --cflags CycloneDDS)",
		link:     `gcc -rdynamic "$@" $(pkg-config --libs CycloneDDS) -Wl,-rpath,"$(pkg-config --variable=libdir CycloneDDS)" -pthread`,
	},
	VendorFastDDS: {
		packages: "libfastrtps-dev libfastcdr-dev fastddsgen",
		backend:  "fastdds.cpp",
		generate: `fastddsgen -cs -replace -t . -d . $INCLUDE "$@"`,
		compile:  "g++ -O2 -std=c++17 -Wall",
		link:     `g++ "$@" -lfastrtps -lfastcdr -pthread`,
	},
}

func (i Implementation) toolchain() toolchain {
	tools := toolchains[i.Vendor]
	if i.prefix != "" {
		quoted := "'" + strings.ReplaceAll(i.prefix, "'", `'\''`) + "'"
		setting := fmt.Sprintf(`export PATH=%s/bin:"$PATH" PKG_CONFIG_PATH=%[1]s/lib/pkgconfig; `, quoted)
		tools.generate, tools.compile, tools.link = setting+tools.generate, setting+tools.compile, setting+tools.link
	}
	return tools
}

// CycloneVersion returns the release of Cyclone DDS that pkg-config finds, on which the peers are built.
func CycloneVersion(t T) string {
	t.Helper()
	return aboutCyclone(t, "--modversion")
}

func aboutCyclone(t T, question string) string {
	t.Helper()
	return once(question, func() string { return strings.TrimSpace(runIn(t, "", "pkg-config", question, "CycloneDDS")) })
}

func (i Implementation) buildNative(t T, program Program) string {
	t.Helper()
	tools := i.toolchain()
	versions := once(tools.packages, func() string {
		return runIn(t, "", "sh", "-c", "dpkg-query --show g++ "+tools.packages+" || { echo install these first >&2; exit 1; }")
	})
	recipe := fmt.Sprint(tools, versions)
	if i.Vendor == VendorCyclone {
		recipe += CycloneVersion(t) + aboutCyclone(t, "--variable=libdir")
	}
	source := func(name string) string { return filepath.Join(Root(t), "interop", "peers", name) }
	headers := []string{source("native/cli.h"), source("native/hex.h"), source("native/vendor.h"), source("probe.idl")}

	probes := i.buildTypes(t, recipe, []string{source("probe.idl")})
	objects := glob(t, probes, "*.o")
	if len(i.idl) > 0 {
		objects = append(objects, glob(t, i.buildTypes(t, recipe, i.idl), "*.o")...)
	}
	for file, compile := range map[string]string{tools.backend: tools.compile, "cli.c": "gcc -O2 -Wall", string(program) + ".c": "gcc -O2 -Wall"} {
		file = source("native/" + file)
		dir := cached(t, recipe, append([]string{file}, headers...), func(dir string) {
			shell(t, dir, compile+` -c "$@"`, "-I", probes, file)
		})
		objects = append(objects, glob(t, dir, "*.o")...)
	}
	slices.Sort(objects)
	name := fmt.Sprint(i.Vendor, "-", program)
	dir := cached(t, fmt.Sprint(objects), nil, func(dir string) { shell(t, dir, tools.link+" -o "+name, objects...) })
	return filepath.Join(dir, name)
}

// buildTypes runs the vendor's generator and returns the folder of the headers and objects.
func (i Implementation) buildTypes(t T, recipe string, files []string) string {
	t.Helper()
	return cached(t, recipe+fastDDSRegistry, files, func(dir string) {
		var paths, include []string
		for _, file := range files {
			path, err := filepath.Abs(file)
			check(t, err)
			paths = append(paths, path)
			// fastddsgen never ends if it is given one folder twice.
			if flag := "-I " + filepath.Dir(path); !slices.Contains(include, flag) {
				include = append(include, flag)
			}
		}
		tools := i.toolchain()
		if i.Vendor == VendorFastDDS && filepath.Base(files[0]) == "filtered.idl" {
			include = append(include, "-typeobject") // Fast DDS filters no type without one
		}
		shell(t, dir, strings.ReplaceAll(tools.generate, "$INCLUDE", strings.Join(include, " ")), paths...)
		if i.Vendor == VendorFastDDS {
			writeRegistry(t, dir)
			shell(t, dir, tools.compile+" -w -c registry.cpp")
		}
	})
}

// fastDDSRegistry compiles all generated code as one unit, which parses Fast DDS's headers once, and lists its types.
const fastDDSRegistry = `%s
void register_type(const char *name, eprosima::fastdds::dds::TopicDataType *(*make)());
template <class T> static eprosima::fastdds::dds::TopicDataType *make() { return new T; }
static const bool registered = (%strue);
`

var typeName = regexp.MustCompile(`setName\("(.+)"\)`)

func writeRegistry(t T, dir string) {
	t.Helper()
	var includes, entries strings.Builder
	for _, file := range glob(t, dir, "*.cxx") {
		fmt.Fprintf(&includes, "#include %q\n", filepath.Base(file))
		text, err := os.ReadFile(file)
		check(t, err)
		for _, name := range typeName.FindAllSubmatch(text, -1) {
			fmt.Fprintf(&entries, "register_type(%q, make<%[1]sPubSubType>), ", name[1])
		}
	}
	check(t, os.WriteFile(filepath.Join(dir, "registry.cpp"), fmt.Appendf(nil, fastDDSRegistry, &includes, &entries), 0o644))
}

func glob(t T, dir, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	check(t, err)
	return files
}

func shell(t T, dir, script string, args ...string) {
	t.Helper()
	runIn(t, dir, "sh", append([]string{"-ec", script, "sh"}, args...)...)
}

func runIn(t T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	return output(t, cmd)
}
