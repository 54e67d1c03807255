package cdr

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// tree returns the value of token i as package json gives it.
func tree(tokens []jsonToken, text []byte, i int32) any {
	t := tokens[i]
	switch content := string(t.content(text)); t.kind {
	case jsonBool:
		return content == "true"
	case jsonNumber:
		return json.Number(content)
	case jsonString:
		return content
	case jsonList:
		list := make([]any, 0, t.length)
		for j := i + 1; j < t.next; j = tokens[j].next {
			list = append(list, tree(tokens, text, j))
		}
		return list
	case jsonObject:
		object := map[string]any{}
		for j := i + 1; j < t.next; j = tokens[j+1].next {
			object[string(tokens[j].content(text))] = tree(tokens, text, j+1)
		}
		return object
	}
	return nil
}

func FuzzJSONScanAgreesWithPackageJSON(f *testing.F) {
	for _, seed := range []string{
		` {"a": [1, -0.5e+3, true, null], "\u00e9\n": {"é": "\ud83d\ude00\/"}, "": [] } `, "\"\xff\"",
		"", "{", "[1,]", "[,1]", `{"a":1,}`, `{"a" 1}`, "{1:2}", "01", "1.", "-", "1e", ".5", "+1", "tru", "1 2", "1\x00",
		`"\x"`, `"\u12g4"`, "\"\n\"", `"open`, strings.Repeat("[", maxJSONDepth+1) + strings.Repeat("]", maxJSONDepth+1),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		tokens, err := scanJSON(nil, text)
		if bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("Infinity")) {
			return
		}
		if valid := json.Valid(text); valid != (err == nil) {
			t.Fatalf("valid is %v, and the error %v", valid, err)
		} else if !valid {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var want any
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if got := tree(tokens, text, 0); !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	})
}

func TestJSONSyntaxErrorsGiveThePlace(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": nul}`: "invalid character 'n' at offset 6",
		`{"a": [1`:   "the text ends early at offset 8",
		`{} {}`:      "more text follows the value at offset 3",
	} {
		if _, err := scanJSON(nil, []byte(text)); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
