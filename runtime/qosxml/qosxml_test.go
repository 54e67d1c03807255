package qosxml_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/qosxml"
)

func library(profiles string) string {
	return `<dds><qos_library name="L">` + profiles + `</qos_library></dds>`
}

func profile(content string) string {
	return library(`<qos_profile name="P">` + content + `</qos_profile>`)
}

func parse(t *testing.T, text string) *qosxml.Profiles {
	t.Helper()
	profiles, err := qosxml.Parse("f.xml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return profiles
}

// want requires a QoS, and the names of what is ignored.
func want[Q any](t *testing.T, q Q, names ...string) func(Q, []qosxml.Ignored, error) {
	return func(got Q, ignored []qosxml.Ignored, err error) {
		t.Helper()
		var gotNames []string
		for _, setting := range ignored {
			gotNames = append(gotNames, setting.Name)
		}
		if diff := cmp.Diff(q, got) + cmp.Diff(names, gotNames); err != nil || diff != "" {
			t.Errorf("error %v; (-want +got):\n%s", err, diff)
		}
	}
}

const everyPolicy = `
	<reliability><kind>DDS_BEST_EFFORT_RELIABILITY_QOS</kind><max_blocking_time><sec>DURATION_INFINITE_SEC</sec></max_blocking_time></reliability>
	<durability><kind> PERSISTENT_DURABILITY_QOS </kind></durability>
	<history><depth>010</depth><kind>KEEP_LAST_HISTORY_QOS</kind></history>
	<resource_limits>
		<max_samples>LENGTH_UNLIMITED</max_samples><max_instances>0x10</max_instances><max_samples_per_instance>20</max_samples_per_instance>
	</resource_limits>
	<deadline><period><sec>1</sec><nanosec>500000000</nanosec></period></deadline>
	<latency_budget><duration>DURATION_INFINITY</duration></latency_budget>
	<liveliness><kind>MANUAL_BY_TOPIC_LIVELINESS_QOS</kind><lease_duration><nanosec>7</nanosec></lease_duration></liveliness>
	<ownership><kind>exclusive_ownership_qos</kind></ownership>
	<destination_order><kind>BY_SOURCE_TIMESTAMP_DESTINATIONORDER_QOS</kind></destination_order>
	<user_data><value>1, 0xff</value></user_data>
	<representation><value><element>XCDR2_DATA_REPRESENTATION</element><element>XCDR_DATA_REPRESENTATION</element></value></representation>`

const everyGroupPolicy = `
	<partition><name><element>a&amp;b</element><element/></name></partition>
	<group_data><value>aGk=</value></group_data>
	<presentation><access_scope>GROUP_PRESENTATION_QOS</access_scope><coherent_access>true</coherent_access><ordered_access>0</ordered_access></presentation>`

var standard = profile(`
	<topic_qos><topic_data><value><element>3</element><element>4</element></value></topic_data></topic_qos>
	<publisher_qos>` + everyGroupPolicy + `</publisher_qos><subscriber_qos>` + everyGroupPolicy + `</subscriber_qos>
	<datawriter_qos>` + everyPolicy + `
		<lifespan><duration><sec>2</sec></duration></lifespan>
		<ownership_strength><value>-3</value></ownership_strength>
		<writer_data_lifecycle><autodispose_unregistered_instances>DDS_BOOLEAN_FALSE</autodispose_unregistered_instances></writer_data_lifecycle>
	</datawriter_qos>
	<datareader_qos>` + everyPolicy + `
		<time_based_filter><minimum_separation><sec>1</sec></minimum_separation></time_based_filter>
		<reader_data_lifecycle>
			<autopurge_nowriter_samples_delay><sec>DURATION_ZERO_SEC</sec></autopurge_nowriter_samples_delay>
			<autopurge_disposed_samples_delay><sec>10</sec></autopurge_disposed_samples_delay>
		</reader_data_lifecycle>
		<type_consistency><kind>DISALLOW_TYPE_COERCION</kind><ignore_string_bounds>false</ignore_string_bounds></type_consistency>
	</datareader_qos>`)

func TestEveryStandardPolicy(t *testing.T) {
	profiles := parse(t, standard)
	limits := qos.Limits{Samples: qos.Unlimited, Instances: 16, SamplesPerInstance: 20}
	presentation := qos.Presentation{Scope: qos.GroupScope, Coherent: true}
	want(t, qos.Writer{
		Reliability: qos.BestEffort, Durability: qos.Persistent, History: qos.KeepLast(10), Limits: limits,
		Deadline: 1500 * time.Millisecond, LatencyBudget: math.MaxInt64, Liveliness: qos.ManualByTopic, Lease: 7,
		Ownership: qos.Exclusive, DestinationOrder: qos.BySource, Presentation: presentation, Partitions: []string{"a&b", ""},
		UserData: []byte{1, 255}, TopicData: []byte{3, 4}, GroupData: []byte("hi"),
		Representation: qos.XCDR2, Lifespan: 2 * time.Second, Strength: -3, NoAutoDispose: true,
	})(profiles.Writer("", "T"))
	want(t, qos.Reader{
		Reliability: qos.BestEffort, Durability: qos.Persistent, History: qos.KeepLast(10), Limits: limits,
		Deadline: 1500 * time.Millisecond, LatencyBudget: math.MaxInt64, Liveliness: qos.ManualByTopic, Lease: 7,
		Ownership: qos.Exclusive, DestinationOrder: qos.BySource, Presentation: presentation, Partitions: []string{"a&b", ""},
		UserData: []byte{1, 255}, TopicData: []byte{3, 4}, GroupData: []byte("hi"),
		Representation: qos.XCDR1 | qos.XCDR2, MinSeparation: time.Second, PurgeNoWritersAfter: 1, PurgeDisposedAfter: 10 * time.Second,
		TypeConsistency: qos.TypeConsistency{DisallowCoercion: true, CheckStringBounds: true},
	})(profiles.Reader("L::P", "T"))
}

func TestWhatIsNotHonouredIsNamed(t *testing.T) {
	profiles := parse(t, profile(`
		<base_name><element>BuiltinQosSnippetLib::Feature.Security.Enable</element></base_name>
		<topic_qos><durability><kind>TRANSIENT_DURABILITY_QOS</kind></durability></topic_qos>
		<domain_participant_qos><property/></domain_participant_qos>
		<datawritter_qos/>
		<datawriter_qos>
			<transport_priority><value>1</value></transport_priority><durability_service/><reliable/>
			<history><refilter>ALL</refilter></history>
			<time_based_filter><minimum_separation><sec>1</sec></minimum_separation></time_based_filter>
		</datawriter_qos>`))
	want(t, qos.SpecWriter(), "topic_qos/durability/kind",
		"datawriter_qos/transport_priority", "datawriter_qos/durability_service", "datawriter_qos/reliable",
		"datawriter_qos/history/refilter", "datawriter_qos/time_based_filter/minimum_separation",
		"BuiltinQosSnippetLib::Feature.Security.Enable", "domain_participant_qos/property", "datawritter_qos",
	)(profiles.Writer("P", "T"))
}

func depth(attributes string, n int) string {
	return fmt.Sprintf("<datareader_qos %s><history><depth>%d</depth></history></datareader_qos>", attributes, n)
}

var family = library(`
	<qos_profile name="Base" is_default_qos="true">` + depth("", 2) + depth(`topic_filter="A*"`, 3) + depth(`topic_filter="*B, C"`, 4) + `</qos_profile>
	<qos_profile name="Heir" base_name="Base" is_default_qos="true"/>
	<qos_profile name="Narrow" base_name="L::Base"><datareader_qos topic_filter="A1"/><datareader_qos/></qos_profile>
	<qos_profile name="Snippet">` + depth(`name="Six"`, 6) + `</qos_profile>
	<qos_profile name="Composed" base_name="Base"><base_name><element>Lone</element><element>Snippet</element></base_name></qos_profile>
	<qos_profile name="Own" base_name="Base"><datareader_qos base_name="Snippet::Six"/></qos_profile>` + depth(`name="Lone"`, 7))

func TestInheritanceAndTopicFilters(t *testing.T) {
	profiles := parse(t, family)
	for _, test := range []struct {
		profile, topic string
		depth          int
	}{
		{"Base", "T", 2}, {"Base", "AB", 3}, {"Base", "x/B", 4}, {"Base", "C", 4}, {"Heir", "A", 3}, {"", "A", 3},
		{"Narrow", "A1", 3}, {"Narrow", "A2", 2}, {"Composed", "A", 6}, {"Own", "T", 6}, {"Lone", "T", 7},
	} {
		t.Run(test.profile+"/"+test.topic, func(t *testing.T) {
			want(t, qos.Reader{Reliability: qos.BestEffort, History: qos.KeepLast(test.depth)})(profiles.Reader(test.profile, test.topic))
		})
	}
}

func TestBuiltinProfiles(t *testing.T) {
	profiles := parse(t, library(`<qos_profile name="P" base_name="BuiltinQosLib::Pattern.Status">
		<datareader_qos><liveliness><lease_duration><sec>1</sec></lease_duration></liveliness></datareader_qos></qos_profile>`))
	state := qos.Reader{Reliability: qos.Reliable, Durability: qos.TransientLocal, History: qos.KeepLast(1)}
	want(t, state, "datareader_qos/liveliness/lease_duration")(profiles.Reader("BuiltinQosLib::Pattern.Status", "T"))
	state.Lease = time.Second
	want(t, state)(profiles.Reader("P", "T"))
	want(t, qos.Reader{Reliability: qos.Reliable, History: qos.KeepAll})(profiles.Reader("BuiltinQosLibExp::Generic.StrictReliable.LargeData.FastFlow", "T"))
	want(t, qos.SpecReader(), "datareader_qos/history/depth")(profiles.Reader("BuiltinQosLib::Generic.BestEffort", "T"))
	want(t, qos.SpecWriter())(profiles.Writer("BuiltinQosLib::Baseline.6.1.0", "T"))
}

const fastDDS = `<dds xmlns="http://www.eprosima.com"><profiles>
	<participant profile_name="same"/>
	<data_writer profile_name="other"/>
	<publisher profile_name="same" is_default_profile="true">
		<topic>
			<historyQos><kind>KEEP_ALL</kind><depth>0</depth></historyQos>
			<resourceLimitsQos><max_samples>0</max_samples><allocated_samples>9</allocated_samples></resourceLimitsQos>
		</topic>
		<qos>
			<durability><kind>TRANSIENT_LOCAL</kind></durability>
			<partition><names><name>${ZONE}</name></names></partition>
			<ownershipStrength><value>5</value></ownershipStrength>
			<userData><value>10.ff</value></userData>
			<publishMode><kind>ASYNCHRONOUS</kind></publishMode>
		</qos>
		<historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
	</publisher>
	<data_reader profile_name="same"><qos><reliability><kind>RELIABLE</kind></reliability></qos></data_reader>
</profiles></dds>`

func TestFastDDS(t *testing.T) {
	t.Setenv("ZONE", "north")
	profiles := parse(t, fastDDS)
	want(t, qos.Writer{
		Durability: qos.TransientLocal, History: qos.KeepAll, Limits: qos.Limits{Samples: qos.Unlimited},
		MaxBlockingTime: 100 * time.Millisecond, Partitions: []string{"north"}, Strength: 5, UserData: []byte{16, 255},
	}, "publisher/topic/resourceLimitsQos/allocated_samples", "publisher/qos/publishMode", "publisher/historyMemoryPolicy")(profiles.Writer("", "T"))
	want(t, qos.Reader{Reliability: qos.Reliable, History: qos.KeepLast(1)})(profiles.Reader("same", "T"))
	if got := profiles.Names(); !cmp.Equal(got, []string{"other", "same"}) {
		t.Errorf("the names are %q", got)
	}
}

func TestTheEnvironmentGoesBeforeAFilesVariables(t *testing.T) {
	t.Setenv("TENS", "4")
	profiles := parse(t, `<dds><configuration_variables><value>
		<element><name>TENS</name><value>1</value></element><element><name>ONES</name><value>2</value></element>
	</value></configuration_variables><qos_library name="L"><qos_profile name="P">
		<participant_qos><x>$(NOT_SET)</x></participant_qos><datareader_qos><history><depth>$(TENS)$(ONES)</depth></history></datareader_qos>
	</qos_profile></qos_library></dds>`)
	want(t, qos.Reader{Reliability: qos.BestEffort, History: qos.KeepLast(42)}, "participant_qos/x")(profiles.Reader("", "T"))
}

func TestFaultsAreNamed(t *testing.T) {
	reader := func(policy string) string { return profile("\n<datareader_qos>" + policy + "</datareader_qos>") }
	doubling := `<qos_profile name="P0"/>`
	for i := range 40 {
		doubling += fmt.Sprintf(`<qos_profile name="P%d" base_name="P%d" is_default_qos="true"><base_name>P%[2]d</base_name></qos_profile>`, i+1, i)
	}
	for text, cause := range map[string]string{
		"":                          "f.xml:1: the file holds no XML element",
		"<dds>\n<a></dds>":          "f.xml:2: malformed XML: element <a> closed by </dds>",
		"<dds/><dds/>":              "follows the end of the root",
		"<dds>\xe9</dds>":           "save the file as UTF-8",
		"<\x00d\x00":                "NUL bytes",
		`<dds a="1" a="2"/>`:        "attribute a twice",
		strings.Repeat("<a>", 1000): "limit of 100",
		"<CycloneDDS/>":             "<CycloneDDS> holds no QoS profiles",
		"<profiles/>":               "no profile for a reader",

		library(`<qos_profile/>`):                                       "has no name",
		library(`<qos_profil name="P"/>`):                               "<qos_profil> is not",
		library(`<qos_profile name="P"/><qos_profile name="P"/>`):       `"L::P" is already defined`,
		library(`<qos_profile name="P"/><qos_profile name="Q"/>`):       `choose among ["L::P" "L::Q"]`,
		library(`<qos_profile name="P" base_name="P"/>`):                "inherits from itself",
		library(`<qos_profile name="P" base_name="Q"/>`):                `base_name "Q" is not in the files`,
		library(`<qos_profile name="P" base_name="BuiltinQosLib::Q"/>`): "nor a built-in",
		library(`<qos_profile name="P" is_default_qos="ture"/>`):        "not true or false",
		library(doubling): "limit of 1000",
		profile(`<datareader_qos topic_filter="["/>`): "is not a pattern",

		reader("<reliability><kind>RELYABLE</kind></reliability>"):      `f.xml:2: <kind> is "RELYABLE", which is none of BEST_EFFORT, RELIABLE`,
		reader("<reliability>RELIABLE</reliability>"):                   "takes elements",
		reader("<history><depth>1,000</depth></history>"):               "not a whole number",
		reader("<history><depth>$(NOT_SET)</depth></history>"):          "uses $(NOT_SET), which is not set",
		reader("<deadline><period>5</period></deadline>"):               "takes <sec> and <nanosec>",
		reader("<deadline><period><secs>5</secs></period></deadline>"):  "not <secs>",
		reader("<deadline><period><sec>0.5</sec></period></deadline>"):  "not a whole number",
		reader("<deadline><period><sec>0</sec></period></deadline>"):    "can never be met",
		reader("<user_data><value>1,256</value></user_data>"):           "not octets",
		reader("<history><depth><value>1</value></depth></history>"):    "takes text",
		reader("<representation><value>XCDR3</value></representation>"): "none of",
	} {
		profiles, err := qosxml.Parse("f.xml", []byte(text))
		if err == nil {
			_, _, err = profiles.Reader("", "T")
		}
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.200q: want %q, got %v", text, cause, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean, err := os.ReadFile("testdata/plant.xml")
	if err != nil {
		t.Fatal(err)
	}
	q := qos.Writer{
		Reliability: qos.Reliable, Durability: qos.TransientLocal, History: qos.KeepLast(5),
		MaxBlockingTime: 100 * time.Millisecond, Partitions: []string{"café"},
	}
	for _, saved := range []struct {
		declared string
		encoding.Encoding
	}{
		{"UTF-8", unicode.UTF8}, {"UTF-8", unicode.UTF8BOM}, {"ISO-8859-1", charmap.ISO8859_1}, {"ISO-8859-1", unicode.UTF8BOM},
		{"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)}, {"UTF-8", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			text, err := saved.NewEncoder().String("\n" + strings.NewReplacer("\n", lineEnd, "UTF-8", saved.declared).Replace(string(clean)))
			if err != nil {
				t.Fatal(err)
			}
			want(t, q, "datawriter_qos/batch")(parse(t, text).Writer("", "T"))
		}
	}
}

func FuzzProfiles(f *testing.F) {
	for _, seed := range []string{standard, family, fastDDS, library(`<qos_profile name="P" base_name="BuiltinQosLib::Pattern.Event"/>`)} {
		f.Add(seed, "A1")
	}
	f.Fuzz(func(t *testing.T, text, topic string) {
		profiles, err := qosxml.Parse("f.xml", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.xml:") {
				t.Errorf("the error has no place: %v", err)
			}
			return
		}
		for _, name := range append(profiles.Names(), "") {
			w, _, writerErr := profiles.Writer(name, topic)
			r, _, readerErr := profiles.Reader(name, topic)
			if writerErr == nil && w.History == 0 || readerErr == nil && r.History == 0 {
				t.Errorf("%q has no history", name)
			}
			if min(w.Deadline, w.Lease, w.Lifespan, w.MaxBlockingTime, r.LatencyBudget, r.MinSeparation) < 0 {
				t.Errorf("%q has a negative duration: %+v %+v", name, w, r)
			}
		}
	})
}
