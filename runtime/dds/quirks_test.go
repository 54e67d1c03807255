package dds_test

import (
	"testing"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A participant with another vendor's id is treated as that vendor's.

func TestEachFormOfDispose(t *testing.T) {
	value := kit.Named{Name: "a name that is too long to be its own hash"}
	hash, foreignHash := kit.Must(cdr.KeyHash(&value)), wire.KeyHash{1}
	format := cdr.Format{Encoding: cdr.XCDR2}
	for name, dispose := range map[string]wire.Data{
		"key alone":            {KeyOnly: true, Payload: kit.Must(format.AppendKeyPayload(nil, &value, cdr.DeclaredKeys))},
		"whole sample":         {Payload: kit.Must(format.Append(nil, &value))},
		"hash alone":           {InlineQoS: wire.InlineQoS{HasKeyHash: true, KeyHash: hash}},
		"the vendor's hashing": {InlineQoS: wire.InlineQoS{HasKeyHash: true, KeyHash: foreignHash}},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				w := kit.Must(kit.NewNamedWriter(l.join(dds.Config{Vendor: 0x7001}), "t", qos.Writer{}))
				r := kit.Must(kit.NewNamedReader(l.join(dds.Config{}), "t", qos.Reader{}))
				l.settle()
				write := wire.Data{Attributes: wire.Attributes{Seq: 1}, Payload: kit.Must(format.Append(nil, &value)), InlineQoS: wire.InlineQoS{HasKeyHash: true, KeyHash: foreignHash}}
				write.Writer, dispose.Writer, dispose.Seq, dispose.Status = kit.WireGUID(w).Entity, kit.WireGUID(w).Entity, 2, wire.Disposed
				l.forge(w, r, dispose.Append(write.Append(nil)))
				all := takeAll(r)
				if name == "whole sample" { // its value is delivered too
					equal(l, all[1].Info.Valid && all[1].Value == value, true)
					all = all[1:]
				}
				equal(l, len(all), 2)
				equal(l, all[1].Value, value)
				equal(l, all[1].Info.State == dds.Disposed && !all[1].Info.Valid && all[1].Info.Instance == hash, true)
			})
		})
	}
}

func TestReaderThatCannotDecodeXCDR2IsLogged(t *testing.T) {
	for symptom, accepted := range map[string]qos.Representation{"do not match": qos.XCDR1, "matches but may get no samples": qos.XCDR2} {
		inLab(t, func(l *lab) {
			const mend = "set the writer's Representation to XCDR1"
			w := l.writer(qos.Writer{Representation: qos.XCDR2})
			l.readerIn(l.join(dds.Config{Vendor: vendors.FastDDS}), qos.Reader{Representation: accepted})
			l.mentions(l.log.String(), symptom, mend)
			l.mentions(l.participant(w).Diagnose().String(), "Fast DDS", mend)
		})
	}
}

func TestWatchersLeaveROSNodesAsTheyWere(t *testing.T) {
	inLab(t, func(l *lab) {
		watching := l.join(dds.Config{})
		for _, topic := range []string{"rq/resetRequest", "rr/resetReply"} {
			kit.Must(kit.NewNamedReader(watching, topic, qos.Reader{Role: qos.Watcher}))
		}
		kit.Must(kit.NewNamedReader(watching, "rq/servedRequest", qos.Reader{}))
		for vendor, want := range map[dds.VendorID]string{
			vendors.FastDDS: "rr/resetReply() rq/servedRequest() ",
			vendors.Cyclone: "rq/resetRequest(serviceid=watcher;) rr/resetReply(role=watcher;) rq/servedRequest() ",
			vendors.ZDDS:    "rq/resetRequest() rr/resetReply() rq/servedRequest() ",
		} {
			peer, got := l.join(dds.Config{Vendor: vendor}), ""
			l.settle()
			for _, r := range peer.Subscriptions() {
				got += r.Topic + "(" + string(r.QoS.UserData) + ") "
			}
			equal(l, got, want)
		}
	})
}
