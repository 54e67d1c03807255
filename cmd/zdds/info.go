package main

import (
	"encoding/hex"
	"strconv"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// infoMember holds what echo --info adds to a sample. IDL drops a name's first underscore,
// so it is no member's name.
const infoMember = "_info"

// recordedInfo is what pub needs of infoMember.
type recordedInfo struct {
	SourceTime   time.Time `json:"source_time"`
	ReceivedTime time.Time `json:"received_time"`
	Writer       string    `json:"writer"`
	// Ended is the new state of an instance, in a line that holds only its key.
	Ended string `json:"ended"`
}

// appendInfo adds infoMember to the JSON object that line ends with. Package json would halve echo's rate.
func appendInfo(line []byte, info *dds.SampleInfo) []byte {
	if line = line[:len(line)-1]; len(line) > len("{") {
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

// since returns how long after another sample this one was written. Only one writer's clock can be compared with itself.
func (i *recordedInfo) since(previous *recordedInfo) time.Duration {
	if i.Writer == previous.Writer && !previous.SourceTime.IsZero() && i.SourceTime.After(previous.SourceTime) {
		return i.SourceTime.Sub(previous.SourceTime)
	}
	return i.ReceivedTime.Sub(previous.ReceivedTime)
}
