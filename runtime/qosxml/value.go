package qosxml

import (
	"encoding/base64"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

// value is an element that gives a field its value.
type value struct {
	place
	profiles *Profiles
}

func (v value) text() (string, error) {
	if len(v.Children) > 0 {
		return "", v.errorf("<%s> takes text, not the element <%s>", v.Name, v.Children[0].Name)
	}
	return v.profiles.expand(v.place, v.Text, maxText)
}

// list reads a text from each child, or else from the element itself.
func (v value) list() (texts []string, _ error) {
	items := v.children()
	if items == nil && v.Text != "" {
		items = []place{v.place}
	}
	length := 0
	for _, item := range items {
		text, err := value{item, v.profiles}.text()
		if err != nil {
			return nil, err
		}
		length += len(text)
		if length > maxText {
			return nil, v.errorf("<%s> is longer than the limit of %d bytes", v.Name, maxText)
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// trimmings are the parts of a constant's name that only some dialects have.
var trimmings = regexp.MustCompile(`^(DDS_)?(BOOLEAN_)?|(_[A-Z]+_QOS|_DATA_REPRESENTATION)$`)

// word returns a constant's name in the form that all dialects share.
func word(text string) string { return trimmings.ReplaceAllString(strings.ToUpper(text), "") }

// choices are the values of a kind, by [word].
type choices[T any] map[string]T

func (c choices[T]) read(v value) (result T, _ error) {
	text, err := v.text()
	if err != nil {
		return result, err
	}
	return c.find(v, text)
}

func (c choices[T]) find(v value, text string) (T, error) {
	result, known := c[word(text)]
	if !known {
		return result, v.errorf("<%s> is %q, which is none of %s", v.Name, text, strings.Join(slices.Sorted(maps.Keys(c)), ", "))
	}
	return result, nil
}

func (v value) isFalse() (bool, error) {
	set, err := booleans.read(v)
	return !set, err
}

// integer reads a number in decimal or hex, or the name of one.
func (v value) integer(least, most int64, names choices[int64]) (int64, error) {
	text, err := v.text()
	if n, named := names[word(text)]; named || err != nil {
		return n, err
	}
	n, ok := parseInt(text)
	if !ok || n < least || n > most {
		return 0, v.errorf("<%s> is %q, not a whole number from %d to %d", v.Name, text, least, most)
	}
	return n, nil
}

func parseInt(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	if hex, isHex := strings.CutPrefix(strings.ToLower(text), "0x"); isHex {
		n, err = strconv.ParseInt(hex, 16, 64)
	}
	return n, err == nil
}

func (v value) int32() (int32, error) {
	n, err := v.integer(math.MinInt32, math.MaxInt32, nil)
	return int32(n), err
}

// count reads a history's depth, which may be anything when all is kept.
func (v value) count() (int, error) {
	n, err := v.integer(-1, math.MaxInt32, choices[int64]{"LENGTH_UNLIMITED": -1})
	return int(n), err
}

// limit reads a resource limit. To Fast DDS, 0 is unlimited too.
func (v value) limit() (int, error) {
	n, err := v.count()
	if n <= 0 {
		n = qos.Unlimited
	}
	return n, err
}

// infinite is the duration that never ends.
const infinite = time.Duration(math.MaxInt64)

// durationParts are the named values of <sec> and <nanosec>. DDS writes infinity in each as the largest int32.
var durationParts = choices[int64]{
	"DURATION_INFINITY": math.MaxInt32, "DURATION_INFINITE": math.MaxInt32, "DURATION_INFINITE_SEC": math.MaxInt32,
	"DURATION_INFINITE_NSEC": math.MaxInt32, "DURATION_ZERO_SEC": 0, "DURATION_ZERO_NSEC": 0,
}

// duration reads <sec> and <nanosec>, of which one may be left out.
func (v value) duration() (time.Duration, error) {
	if len(v.Children) == 0 {
		text, err := v.text()
		if err == nil && durationParts[word(text)] == 0 {
			err = v.errorf("<%s> takes <sec> and <nanosec>, not %q", v.Name, text)
		}
		return infinite, err
	}
	var seconds, nanoseconds int64
	for _, child := range v.children() {
		n, err := value{child, v.profiles}.integer(0, math.MaxUint32, durationParts)
		switch {
		case !child.Is("sec", "nanosec"):
			return 0, child.errorf("<%s> takes <sec> and <nanosec>, not <%s>", v.Name, child.Name)
		case err != nil:
			return 0, err
		case child.Is("sec"):
			seconds = n
		default:
			nanoseconds = n
		}
	}
	if seconds >= math.MaxInt32 || nanoseconds == math.MaxInt32 || nanoseconds == math.MaxUint32 {
		return infinite, nil
	}
	return time.Duration(seconds)*time.Second + time.Duration(nanoseconds), nil
}

func (v value) finite() (time.Duration, error) {
	d, err := v.duration()
	if d == infinite && err == nil {
		return 0, v.errorf("<%s> cannot be infinite", v.Name)
	}
	return d, err
}

// delay reads a duration for a field in which zero means "never". No delay is then the shortest one.
func (v value) delay() (time.Duration, error) {
	d, err := v.duration()
	if d == infinite {
		return 0, err
	}
	return max(d, time.Nanosecond), err
}

// period is like delay, for a promise that nobody could keep if it were zero.
func (v value) period() (time.Duration, error) {
	if d, err := v.duration(); d == 0 && err == nil {
		return 0, v.errorf("<%s> is zero, which can never be met; for no limit, write DURATION_INFINITY", v.Name)
	}
	return v.delay()
}

// octets reads Fast DDS's hex with dots, Connext's numbers with commas, or base64.
func (v value) octets() ([]byte, error) {
	texts, err := v.list()
	if err != nil || texts == nil {
		return nil, err
	}
	text := strings.Join(texts, ",")
	separator, prefix := ",", ""
	if v.file.fastDDS {
		separator, prefix = ".", "0x"
	}
	var octets []byte
	for number := range strings.SplitSeq(text, separator) {
		n, ok := parseInt(prefix + strings.TrimSpace(number))
		if !ok || n < 0 || n > math.MaxUint8 {
			return v.base64(text)
		}
		octets = append(octets, byte(n))
	}
	return octets, nil
}

func (v value) base64(text string) ([]byte, error) {
	octets, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil || v.file.fastDDS {
		return nil, v.errorf("<%s> is %q, not octets such as 1,2,0xff or base64, or for Fast DDS 1.2.ff", v.Name, text)
	}
	return octets, nil
}
