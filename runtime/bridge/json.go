package bridge

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// The headers of a JSON message by which a sweep judges it.
const (
	headerWriter = "Zdds-Writer"
	headerChange = "Zdds-Change"
)

var changeNames = [...]string{
	dds.KindWrite: "write", dds.KindDispose: "dispose", dds.KindUnregister: "unregister", dds.KindDisposeAndUnregister: "dispose+unregister",
}

// jsonFramer makes a message of each change, for programs that have no DDS.
func jsonFramer(site, topic string, a *announcement, t *dynamic.Type, c *counters) framer {
	class, layout, value := a.class(), a.QoS.Layout, t.New()
	prefix, writer := join(root, escape(site), classJSON, class, nameTokens(topic), ""), a.Writer.String()
	common := nats.Header{"Zdds-Version": {strconv.Itoa(version)}, "Zdds-Type": {url.PathEscape(a.TypeName)}, headerWriter: {writer}}
	for _, name := range a.QoS.Partitions {
		common.Add("Zdds-Partition", url.PathEscape(name))
	}
	headerRoom := 1024 + (&nats.Msg{Header: common}).Size()
	return func(b *batch, s *session, _ bool) (messages []outgoing) {
		for r := range records(b.body) {
			text, err := toJSON(r, layout, value)
			if err != nil {
				c.refuse(err)
				continue
			}
			subject := prefix + "-"
			if class == classDurable {
				subject = prefix + r.instance.String()
			}
			parts := slices.Collect(slices.Chunk(text, max(s.maxPayload-headerRoom, s.room)))
			for i, part := range parts {
				o := outgoing{subject: subject, header: maps.Clone(common), body: part, samples: (i + 1) / len(parts)}
				o.header.Set(headerChange, changeNames[r.kind])
				o.header.Set("Zdds-Sequence", strconv.FormatInt(r.sequence, 10))
				o.header.Set("Zdds-Time", time.Unix(0, r.source).UTC().Format(time.RFC3339Nano))
				if len(parts) > 1 {
					o.header.Set("Zdds-Part", fmt.Sprint(i+1, "/", len(parts)))
				}
				if class != classBestEffort {
					// The stream discards a message that was sent twice.
					o.header.Set(jetstream.MsgIDHeader, fmt.Sprint(escape(site), " ", writer, " ", r.sequence, " ", uint8(r.kind), " ", i))
				}
				if class == classDurable && i > 0 {
					o.subject += "~" + strconv.Itoa(i)
				}
				if class == classDurable && len(text) > bulkBytes && !s.rollupSkips {
					o.header.Set(jetstream.MsgRollup, jetstream.MsgRollupSubject)
				}
				messages = append(messages, o)
			}
		}
		return messages
	}
}

func toJSON(r *record, layout qos.Layout, v *dynamic.Value) ([]byte, error) {
	if err := decode(r, layout, v); err != nil {
		return nil, err
	}
	if r.kind != dds.KindWrite {
		return v.AppendKeyJSON(nil)
	}
	return v.AppendJSON(nil)
}
