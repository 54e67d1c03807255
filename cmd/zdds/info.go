package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/record"
)

type infoCommand struct {
	File string `arg:"" help:"An MCAP file, or a folder of them."`
	JSON bool   `help:"Print one JSON object."`
}

type recordingEntry struct {
	Files    []fileEntry     `json:"files"`
	Start    time.Time       `json:"start,omitzero"`
	Duration float64         `json:"duration_s"`
	Samples  uint64          `json:"samples"`
	Topics   []recordedTopic `json:"topics"`
}

type fileEntry struct {
	Path       string `json:"path"`
	Size       int64  `json:"size"`
	Unfinished bool   `json:"unfinished"`
}

type recordedTopic struct {
	Name    string           `json:"name"`
	Type    string           `json:"type"`
	Schema  bool             `json:"schema"`
	Samples uint64           `json:"samples"`
	Lost    uint64           `json:"lost"`
	Dropped uint64           `json:"dropped"`
	Writers []shown.Policies `json:"writers"`
}

func (c *infoCommand) Run(s *session) error {
	r, err := record.Open(c.File)
	if err != nil {
		return err
	}
	entry := recordingEntry{Start: r.Start.UTC(), Duration: r.End.Sub(r.Start).Seconds(), Topics: []recordedTopic{}}
	for _, f := range r.Files {
		entry.Files = append(entry.Files, fileEntry{f.Path, f.Size, f.Unfinished})
	}
	rows := map[[2]string]int{}
	for _, channel := range r.Channels {
		key := [2]string{channel.Topic, channel.TypeName}
		if _, listed := rows[key]; !listed {
			missed := r.Missed[channel.Topic]
			rows[key] = len(entry.Topics)
			entry.Topics = append(entry.Topics, recordedTopic{Name: channel.Name(), Type: shown.Type(channel.TypeName), Schema: true, Lost: missed.Lost, Dropped: missed.Dropped})
		}
		t := &entry.Topics[rows[key]]
		t.Schema, t.Samples, t.Writers = t.Schema && channel.HasSchema(), t.Samples+channel.Samples, append(t.Writers, shown.Offered(channel.QoS))
		entry.Samples += channel.Samples
	}
	if c.JSON {
		return printJSON(s.stdout, entry)
	}
	return entry.page(r).print(s.stdout)
}

func (e *recordingEntry) page(r *record.Recording) *page {
	var size int64
	for _, f := range e.Files {
		size += f.Size
	}
	out, start := new(page), "-"
	if !e.Start.IsZero() {
		start = e.Start.Format("2006-01-02 15:04:05.000 UTC")
	}
	out.table([][]string{
		{"Size", shown.Bytes(float64(size)) + " in " + shown.Counted(len(e.Files), "file")},
		{"Start", start},
		{"Duration", r.End.Sub(r.Start).Round(time.Millisecond).String()},
		{"Samples", strconv.FormatUint(e.Samples, 10)},
	})
	rows := [][]string{{"TOPIC", "TYPE", "SAMPLES", "WRITERS", "QOS"}}
	for _, t := range e.Topics {
		typ, qos := cmp.Or(t.Type, "-"), t.Writers[0].Summary()
		if !t.Schema {
			typ += " (no schema)"
		}
		if slices.ContainsFunc(t.Writers, func(p shown.Policies) bool { return p.Summary() != qos }) {
			qos += ", and others"
		}
		rows = append(rows, []string{t.Name, typ, strconv.FormatUint(t.Samples, 10), strconv.Itoa(len(t.Writers)), qos})
	}
	out.table(rows)
	notes := describeMissed(r.Missed)
	for _, f := range e.Files {
		if f.Unfinished {
			notes = append(notes, fmt.Sprintf("%s was cut short, and is read up to the cut", f.Path))
		}
	}
	if len(notes) > 0 {
		out.line("")
	}
	for _, note := range notes {
		out.line("%s.", note)
	}
	return out
}
