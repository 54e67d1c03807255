package samples

import (
	"encoding/hex"
	"strconv"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// infoMember holds what echo --info adds to a sample. IDL drops a name's first underscore,
// so it is no member's name.
const infoMember = "_info"

// Info is what a replay needs of what [AppendInfo] recorded.
type Info struct {
	SourceTime   time.Time
	ReceivedTime time.Time
	Writer       string
	// Ended is the new state of an instance, in a line that holds only its key.
	Ended string
}

// AppendInfo adds the member _info to the JSON object that line ends with. Package json would halve echo's rate.
func AppendInfo(line []byte, info *dds.SampleInfo) []byte {
	line = line[:len(line)-1]
	if len(line) > len("{") {
		line = append(line, ',')
	}
	line = append(line, `"`+infoMember+`":{`...)
	if !info.SourceTime.IsZero() {
		line = append(info.SourceTime.UTC().AppendFormat(append(line, `"source_time":"`...), time.RFC3339Nano), `",`...)
	}
	line = info.ReceivedTime.UTC().AppendFormat(append(line, `"received_time":"`...), time.RFC3339Nano)
	guid := info.Writer.Bytes()
	line = hex.AppendEncode(append(line, `","writer":"`...), guid[:len(info.Writer.Prefix)])
	line = hex.AppendEncode(append(line, '.'), guid[len(info.Writer.Prefix):])
	line = info.Address.AppendTo(append(line, `","address":"`...))
	line = strconv.AppendInt(append(line, `","sequence":`...), info.Sequence, 10)
	if !info.Valid {
		line = strconv.AppendQuote(append(line, `,"ended":`...), info.State.String())
	}
	return append(line, "}}"...)
}

// readInfo passes over the members that it has no use for, which a later version may add to.
func readInfo(r *cdr.JSONReader) *Info {
	var info Info
	r.BeginObject()
	for _, name := range r.Keys() {
		if !r.Member(name) {
			continue
		}
		switch name {
		case "source_time":
			info.SourceTime = readTime(r)
		case "received_time":
			info.ReceivedTime = readTime(r)
		case "writer":
			info.Writer = r.Text()
		case "ended":
			info.Ended = r.Text()
		}
	}
	r.EndObject()
	if info.ReceivedTime.IsZero() {
		r.Fail("it has no received_time")
	}
	return &info
}

func readTime(r *cdr.JSONReader) time.Time {
	t, err := time.Parse(time.RFC3339, r.Text())
	if err != nil {
		r.Fail("want a time such as 2000-01-31T12:00:00.5Z")
	}
	return t
}

// Since returns how long after another sample this one was written. Only one writer's clock can be compared with itself.
func (i *Info) Since(previous *Info) time.Duration {
	if i.Writer == previous.Writer && !previous.SourceTime.IsZero() && i.SourceTime.After(previous.SourceTime) {
		return i.SourceTime.Sub(previous.SourceTime)
	}
	return i.ReceivedTime.Sub(previous.ReceivedTime)
}
