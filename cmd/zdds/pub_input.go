package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// An input is a sample to publish, and what echo --info recorded of it.
type input struct {
	value *dynamic.Value
	info  *recordedInfo
}

// readSamples yields a series of JSON objects, each of which is valid until the next.
// It leaves out the notices of instances that ended, which are no samples.
func readSamples(r io.Reader, t *dynamic.Type) iter.Seq2[*input, error] {
	return func(yield func(*input, error) bool) {
		decoder := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		sample := &input{value: t.New()}
		for n := 1; ; n++ {
			var text json.RawMessage
			err := decoder.Decode(&text)
			if errors.Is(err, io.EOF) {
				return
			} else if err == nil {
				err = sample.parse(text)
			}
			if err != nil {
				yield(nil, fmt.Errorf("JSON object %d: %s", n, strings.TrimPrefix(err.Error(), "cdr: read JSON: ")))
				return
			}
			if (sample.info == nil || sample.info.Ended == "") && !yield(sample, nil) {
				return
			}
		}
	}
}

func (in *input) parse(text []byte) error {
	if in.info = nil; text[0] != '{' {
		return errors.New("a sample is an object, such as {\"x\": 1}")
	}
	if !bytes.Contains(text, []byte(`"`+infoMember+`"`)) {
		return in.value.UnmarshalJSON(text)
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	if info, ok := members[infoMember]; ok {
		if err := json.Unmarshal(info, &in.info); err != nil {
			return fmt.Errorf("%s: %w", infoMember, err)
		} else if in.info == nil || in.info.ReceivedTime.IsZero() {
			return fmt.Errorf("%s has no received_time", infoMember)
		}
		delete(members, infoMember)
	}
	text, err := json.Marshal(members)
	if err != nil {
		return err
	}
	return in.value.UnmarshalJSON(text)
}
