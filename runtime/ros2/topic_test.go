package ros2_test

import (
	"encoding/hex"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/examples/ros2/msgs"
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

type text = msgs.StdMsgsString

func onTwoHosts(t *testing.T, test func(t *testing.T, a, b *dds.Participant)) {
	synctest.Test(t, func(t *testing.T) {
		network := ddstest.NewNetwork(ddstest.Config{})
		test(t, testkit.Join(t, dds.Config{Network: network.Host()}), testkit.Join(t, dds.Config{Network: network.Host()}))
	})
}

func TestEndpointsLookLikeThoseOfROS(t *testing.T) {
	onTwoHosts(t, func(t *testing.T, a, _ *dds.Participant) {
		const want = "rt/chatter std_msgs::msg::dds_::String_ typehash=RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18; KeepLast(10)"
		w := testkit.Must(ros2.NewWriter[text](a, "/chatter", ros2.QoS{}))
		r := testkit.Must(ros2.NewReader[text](a, "chatter", ros2.QoS{}))
		for _, got := range [][]string{
			{w.Topic(), w.QoS().TypeName, string(w.QoS().UserData), w.QoS().History.String()},
			{r.Topic(), r.QoS().TypeName, string(r.QoS().UserData), r.QoS().History.String()},
		} {
			if strings.Join(got, " ") != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

// Jazzy on Cyclone DDS warns of empty user data, and of a typehash that it cannot parse.
func TestTypeWithoutAHashStillHasUserData(t *testing.T) {
	codecsOnly := &cdr.Type{Name: "p::msg::Plain"}
	w, r := testkit.Must(ros2.AdaptWriter(qos.Writer{}, codecsOnly)), testkit.Must(ros2.AdaptReader(qos.Reader{}, codecsOnly))
	same(t, []string{string(w.UserData), string(r.UserData)}, []string{"hashed=no;", "hashed=no;"})
}

func TestDefaultSubscriptionHearsEveryProfile(t *testing.T) {
	for _, profile := range []ros2.QoS{{}, ros2.SensorData(), ros2.Latched(), ros2.ParameterEvents(), ros2.Rosout()} {
		onTwoHosts(t, func(t *testing.T, a, b *dds.Participant) {
			ctx := testkit.Within(t, time.Minute)
			w := testkit.Must(ros2.NewWriter[text](a, "/chatter", profile))
			r := testkit.Must(ros2.NewReader[text](b, "/chatter", ros2.QoS{}))
			testkit.Check(t, w.WaitMatched(ctx, 1))
			testkit.Check(t, r.WaitMatched(ctx, 1))
			testkit.Check(t, w.Write(ctx, &text{Data: "hello"}))
			var got text
			if _, err := r.Take(ctx, &got); err != nil || got.Data != "hello" {
				t.Errorf("%+v: took %q, %v", profile, got.Data, err)
			}
		})
	}
}

func TestLateSubscriptionGetsTheLatchedSample(t *testing.T) {
	onTwoHosts(t, func(t *testing.T, a, b *dds.Participant) {
		ctx := testkit.Within(t, time.Minute)
		w := testkit.Must(ros2.NewWriter[text](a, "/map", ros2.Latched()))
		testkit.Check(t, w.Write(ctx, &text{Data: "old"}))
		testkit.Check(t, w.Write(ctx, &text{Data: "new"}))
		var got text
		if _, err := testkit.Must(ros2.NewReader[text](b, "/map", ros2.QoS{TransientLocal: true})).Take(ctx, &got); err != nil || got.Data != "new" {
			t.Errorf("took %q, %v", got.Data, err)
		}
	})
}

func TestIdleSubscriptionKeepsTheLastTenAndBlocksNobody(t *testing.T) {
	onTwoHosts(t, func(t *testing.T, a, b *dds.Participant) {
		ctx := testkit.Within(t, time.Minute)
		w := testkit.Must(ros2.NewWriter[text](a, "/chatter", ros2.QoS{}))
		r := testkit.Must(ros2.NewReader[text](b, "/chatter", ros2.QoS{Reliability: ros2.Reliable}))
		testkit.Check(t, w.WaitMatched(ctx, 1))
		for n := range 100 {
			testkit.Check(t, w.Write(ctx, &text{Data: strconv.Itoa(n)}))
		}
		testkit.Check(t, w.WaitAcked(ctx))
		if kept := r.Read(); len(kept) != 10 || kept[0].Value.Data != "90" {
			t.Errorf("kept %v", kept)
		}
	})
}

func TestTypeMustBeAROSMessage(t *testing.T) {
	onTwoHosts(t, func(t *testing.T, a, _ *dds.Participant) {
		if _, err := ros2.NewWriter[testkit.Reading](a, "/x", ros2.QoS{}); err == nil || !strings.Contains(err.Error(), "not named like a ROS message") {
			t.Errorf("got %v", err)
		}
	})
}

func TestWideStringsTakeFourBytesACharacter(t *testing.T) {
	typ := testkit.Must(dynamic.NewType(typetest.Compile(t, "module p { module msg { struct W { wstring s; }; }; };")["p::msg::W"]))
	onTwoHosts(t, func(t *testing.T, a, b *dds.Participant) {
		ctx, sent := testkit.Within(t, time.Minute), typ.New()
		w := testkit.Must(dds.NewDynamicWriter(a, "rt/w", typ, testkit.Must(ros2.AdaptWriter(qos.Writer{}, sent.CDRType()))))
		r := testkit.Must(dds.NewDynamicReader(b, "rt/w", typ, testkit.Must(ros2.AdaptReader(qos.Reader{}, sent.CDRType()))))
		raw := testkit.Must(dds.NewRawReader(b, "rt/w", dds.RawType{Name: "p::msg::dds_::W_"}, qos.Reader{}))
		testkit.Check(t, sent.UnmarshalJSON([]byte(`{"s":"aé"}`)))
		testkit.Check(t, w.WaitMatched(ctx, 2))
		testkit.Check(t, w.Write(ctx, sent))
		var got dynamic.Value
		var onWire dds.Raw
		testkit.Must(r.Take(ctx, &got))
		testkit.Must(raw.Take(ctx, &onWire))
		if got.String() != sent.String() || hex.EncodeToString(onWire.Payload) != "000100000200000061000000e9000000" {
			t.Errorf("took %v from %x", got, onWire.Payload)
		}
	})
}
