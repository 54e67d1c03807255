package qosxml

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed builtin.xml
var builtinXML []byte

var builtinFile = &file{name: "built-in", data: builtinXML}

var builtins = sync.OnceValue(func() *Profiles {
	p, err := parse([]*file{builtinFile})
	if err != nil {
		panic(err)
	}
	return p
})

var (
	// tuning is the end of a name that picks among Connext's own protocol settings.
	tuning = regexp.MustCompile(`\.(HighThroughput|LowLatency|LargeData(\.(Fast|Medium|Slow)Flow)?)$`)
	// baseline names Connext's defaults in one of its versions.
	baseline = regexp.MustCompile(`^Baseline(\.Root|(\.\d+)+)?$`)
	// setsNoPolicy names the built-in profiles that are about Connext's own features.
	setsNoPolicy = regexp.MustCompile(`^BuiltinQosLib(Exp)?::Generic\.(Monitoring|Security|Participant|MinimalMemoryFootprint|\w*Compatibility)` +
		`|^BuiltinQosSnippetLib::(Feature|Optimization|Transport|Compatibility|QosPolicy\.PublishMode)\.`)
)

// builtin returns one of Connext's built-in profiles, or nil.
func builtin(name string) *node {
	library, name, _ := strings.Cut(name, "::")
	if library != "BuiltinQosLib" && library != "BuiltinQosLibExp" && library != "BuiltinQosSnippetLib" {
		return nil
	}
	name = baseline.ReplaceAllString(tuning.ReplaceAllString(name, ""), "Generic.Common")
	if found := builtins().named[name]; found != nil {
		return found[0]
	}
	return nil
}
