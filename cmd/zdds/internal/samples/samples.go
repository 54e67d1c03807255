// Package samples reads the samples that people type or save, as JSON or YAML, and
// writes and reads the member that zdds echo --info adds to each.
//
// Input is cut into documents. One in YAML is rewritten as JSON, so both follow the
// rules of [cdr.JSONMessage].
package samples

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// The limits on the text of one sample. JSON has room for the base64 of the largest sample
// that a participant takes by default. YAML takes far more time and memory for each byte.
const (
	MaxJSON = 512 << 20
	MaxYAML = 16 << 20
)

// A Sample is a value to publish.
type Sample struct {
	Value *dynamic.Value
	// Info is what echo --info recorded, or nil.
	Info *Info
	// stamps are the paths of the times that were given as now.
	stamps []string
}

// Stamp sets each time that was given as now, or is in a header that was given as auto.
func (s *Sample) Stamp(now time.Time) error {
	for _, path := range s.stamps {
		if err := s.Value.SetJSON(path, fmt.Appendf(nil, `{"sec":%d,"nanosec":%d}`, now.Unix(), now.Nanosecond())); err != nil {
			return err
		}
	}
	return nil
}

// An Error says what is wrong with a sample.
type Error struct {
	// Sample and Line count from 1. Line is that of the fault if it is known, or else the sample's first.
	Sample, Line int
	Problem      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("sample %d, line %d: %s", e.Sample, e.Line, e.Problem)
}

// Read yields the samples in r, each as soon as it ends and valid until the next. It leaves
// out the notices of instances that ended, which are no samples. It stops at the first error.
func Read(r io.Reader, t *dynamic.Type) iter.Seq2[*Sample, error] {
	return func(yield func(*Sample, error) bool) {
		documents, p := newSplitter(r), parser{sample: Sample{Value: t.New()}, members: members{}}
		for n := 1; ; n++ {
			text, err := documents.next()
			if errors.Is(err, io.EOF) {
				return
			}
			if err == nil {
				err = p.parse(text)
			}
			if fault, ok := errors.AsType[*Error](err); ok {
				fault.Sample, fault.Line = n, documents.start+max(fault.Line, 1)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if (p.sample.Info == nil || p.sample.Info.Ended == "") && !yield(&p.sample, nil) {
				return
			}
		}
	}
}

// Hold yields samples, less their Info, only when all have been read. It then repeats them for ever, or not at all.
func Hold(samples iter.Seq2[*Sample, error], repeat bool) iter.Seq2[*Sample, error] {
	return func(yield func(*Sample, error) bool) {
		var all []Sample
		for sample, err := range samples {
			if err != nil {
				yield(nil, err)
				return
			}
			all = append(all, Sample{Value: sample.Value.Clone(), stamps: slices.Clone(sample.stamps)})
		}
		for i := 0; len(all) > 0 && (i < len(all) || repeat); i++ {
			if !yield(&all[i%len(all)], nil) {
				return
			}
		}
	}
}

// A parser's errors count lines from the start of the document.
type parser struct {
	sample  Sample
	members members
}

func (p *parser) parse(text []byte) error {
	if !utf8.Valid(text) {
		return &Error{Line: lineOf(text, firstInvalid(text)), Problem: "the text is not UTF-8; save it as UTF-8"}
	}
	if text[0] != '{' {
		return p.parseYAML(text)
	}
	err := p.parseJSON(text)
	fault, ok := errors.AsType[*cdr.JSONError](err)
	if !ok {
		return err
	}
	if fault.Syntax {
		// YAML's flow form takes in bare names, single quotes and a comma at the end.
		if err := p.parseYAML(text); err == nil || !quotesItsNames(text) {
			return err
		}
		return malformed(text, lineOf(text, fault.Offset), fault.Problem)
	}
	return &Error{Line: lineOf(text, fault.Offset), Problem: fault.Detail()}
}

// quotesItsNames reports whether an object was meant as JSON.
func quotesItsNames(object []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(object[1:]), []byte(`"`))
}

func (p *parser) parseYAML(text []byte) error {
	text, err := yamlToJSON(text, p.sample.Value.Type().Model(), p.members)
	if err == nil {
		err = p.parseJSON(text)
	}
	if fault, ok := errors.AsType[*cdr.JSONError](err); ok {
		return &Error{Problem: fault.Detail()}
	}
	return err
}

// parseJSON may write over text, unless that is not JSON.
func (p *parser) parseJSON(text []byte) error {
	p.sample.Info, p.sample.stamps = nil, p.sample.stamps[:0]
	if err := takeExtras(text, &p.sample, p.members); err != nil {
		return err
	}
	return p.sample.Value.UnmarshalJSON(text)
}

func lineOf(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

func firstInvalid(text []byte) (offset int) {
	for {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}
