package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// spell makes bytes from fields in hex. A field that starts with # is an integer,
// written most significant byte first, which is turned round for little endian.
func spell(fields string, o ByteOrder) []byte {
	var b []byte
	for field := range strings.FieldsSeq(fields) {
		digits, integer := strings.CutPrefix(field, "#")
		value, err := hex.DecodeString(digits)
		if err != nil {
			panic(err)
		}
		if integer && o == LittleEndian {
			slices.Reverse(value)
		}
		b = append(b, value...)
	}
	return b
}

// spellSubmessage is spell for a submessage whose flags are given without the endianness bit.
func spellSubmessage(fields string, o ByteOrder) []byte {
	b := spell(fields, o)
	if o == LittleEndian {
		b[1] |= 1
	}
	return b
}

var bothOrders = []ByteOrder{LittleEndian, BigEndian}

type parser interface{ Parse(*Submessage) error }

type appender interface{ Append([]byte) []byte }

func parserFor(kind SubmessageKind) parser {
	switch kind {
	case KindData:
		return new(Data)
	case KindDataFrag:
		return new(DataFrag)
	case KindHeartbeat:
		return new(Heartbeat)
	case KindHeartbeatFrag:
		return new(HeartbeatFrag)
	case KindAckNack:
		return new(AckNack)
	case KindNackFrag:
		return new(NackFrag)
	case KindGap:
		return new(Gap)
	case KindReceipt:
		return new(Receipt)
	case KindInfoReply, KindInfoReplyIP4:
		return new(InfoReply)
	case KindHeaderExtension:
		return new(HeaderExtension)
	}
	return nil
}

func parseOne(b []byte) (parser, error) {
	var s Submessage
	if _, err := s.Parse(b); err != nil {
		return nil, err
	}
	p := parserFor(s.Kind)
	return p, p.Parse(&s)
}

func set[N SequenceNumber | FragmentNumber](base N, members ...N) NumberSet[N] {
	s := NumberSet[N]{Base: base}
	for _, n := range members {
		s.Add(n)
	}
	return s
}

func udp(address string) Locator { return UDPLocator(netip.MustParseAddrPort(address)) }

const (
	ids     = " 00000107 00000202 "
	seq1    = " #00000000 #00000001 "
	hashHex = " 000102030405060708090a0b0c0d0e0f "
)

var (
	pair = Endpoints{Reader: 0x107, Writer: 0x202}
	hash = KeyHash(spell(hashHex, BigEndian))
)

type example struct {
	name, fields string
	want         parser
}

// canonical holds submessages as zdds writes them, laid out from RTPS 2.5 section 9.4.5.
var canonical = []example{
	{"data", "15 04 #001c #0000 #0010" + ids + "#00000002 #80000003 00010000 2a000000",
		&Data{Endpoints: pair, Attributes: Attributes{Seq: 2<<32 | 0x80000003}, Payload: []byte{0, 1, 0, 0, 42, 0, 0, 0}}},
	{"data with a key hash", "15 06 #0030 #0000 #0010" + ids + seq1 + "#0070 #0010" + hashHex + "#0001 #0000 00010000",
		&Data{Endpoints: pair, Attributes: Attributes{Seq: 1}, InlineQoS: InlineQoS{KeyHash: hash, HasKeyHash: true}, Payload: []byte{0, 1, 0, 0}}},
	{"dispose by key", "15 0a #0038 #0000 #0010" + ids + seq1 + "#0070 #0010" + hashHex + "#0071 #0004 00000001 #0001 #0000 00010000",
		&Data{Endpoints: pair, Attributes: Attributes{Seq: 1, Status: Disposed}, InlineQoS: InlineQoS{KeyHash: hash, HasKeyHash: true}, KeyOnly: true, Payload: []byte{0, 1, 0, 0}}},
	{"unregister with no payload", "15 02 #0020 #0000 #0010" + ids + seq1 + "#0071 #0004 00000002 #0001 #0000",
		&Data{Endpoints: pair, Attributes: Attributes{Seq: 1, Status: Unregistered}}},
	{"two fragments, the last short", "16 00 #0028 #0000 #001c" + ids + seq1 + "#00000003 #0002 #0004 #0000000d 0102030405 000000",
		&DataFrag{Data: Data{Endpoints: pair, Attributes: Attributes{Seq: 1}, Payload: []byte{1, 2, 3, 4, 5}}, First: 3, FragmentSize: 4, SampleSize: 13}},
	{"fragment of a key", "16 06 #0030 #0000 #001c" + ids + seq1 + "#00000001 #0001 #0004 #00000008 #0071 #0004 00000003 #0001 #0000 01020304",
		&DataFrag{Data: Data{Endpoints: pair, Attributes: Attributes{Seq: 1, Status: Disposed | Unregistered}, KeyOnly: true, Payload: []byte{1, 2, 3, 4}}, First: 1, FragmentSize: 4, SampleSize: 8}},
	{"heartbeat", "07 02 #001c" + ids + seq1 + "#00000001 #00000009 #00000005",
		&Heartbeat{Endpoints: pair, First: 1, Last: 1<<32 | 9, Count: 5, Final: true}},
	{"empty heartbeat", "07 04 #001c" + ids + seq1 + "#00000000 #00000000 #00000001",
		&Heartbeat{Endpoints: pair, First: 1, Count: 1, Liveliness: true}},
	{"heartbeat for fragments", "13 00 #0018" + ids + seq1 + "#00000007 #00000002", &HeartbeatFrag{pair, 1, 7, 2}},
	{"acknowledgement", "06 02 #0018" + ids + "#00000000 #00000009 #00000000 #00000003", &AckNack{pair, set[SequenceNumber](9), 3, true}},
	{"request", "06 00 #0020" + ids + "#00000000 #000004d2 #00000021 #30000000 #80000000 #00000003",
		&AckNack{pair, set[SequenceNumber](1234, 1236, 1237, 1266), 3, false}},
	{"request for fragments", "12 00 #0020" + ids + seq1 + "#00000005 #00000002 #c0000000 #00000004", &NackFrag{pair, 1, set[FragmentNumber](5, 5, 6), 4}},
	{"receipt", "a7 00 #0018" + ids + "#00000007" + seq1 + "#00000000", &Receipt{pair, 7, set[SequenceNumber](1), 0}},
	{"receipt within a reordering window", "a7 02 #001c" + ids + "#00000007" + seq1 + "#00000000 #00000003", &Receipt{pair, 7, set[SequenceNumber](1), 3}},
	{"gap", "08 00 #0020" + ids + seq1 + "#00000000 #00000004 #00000002 #40000000", &Gap{Endpoints: pair, Start: 1, List: set[SequenceNumber](4, 5)}},
	{"gap before a new match", "08 20 #001c" + ids + seq1 + "#00000000 #00000004 #00000000",
		&Gap{Endpoints: pair, Start: 1, List: set[SequenceNumber](4), NewMatch: true}},
	{"gap of lost values", "08 c0 #001c" + ids + seq1 + "#00000000 #00000004 #00000000",
		&Gap{Endpoints: pair, Start: 1, List: set[SequenceNumber](4), Lost: true, ValuesOnly: true}},
	{"directed reply", "15 02 #0064 #0000 #0010" + ids + seq1 + "#0057 #0010" + guid + "#0061 #0018" + guid + seq1 +
		"#0083 #0018" + guid + "#ffffffff #00000000 #0001 #0000", &Data{Endpoints: pair, Attributes: Attributes{Seq: 1, Extras: &Extras{
		For: []GUID{someGUID}, Original: SampleIdentity{someGUID, 1}, Related: SampleIdentity{someGUID, -1 << 32},
	}}}},
}

// foreign holds what only other implementations write.
var foreign = []example{
	{"related identity of Fast DDS 2.9", "15 02 #0034 #0000 #0010" + ids + seq1 + "#800f #0018" + guid + seq1 + "#0001 #0000", &Data{
		Endpoints: pair, Attributes: Attributes{Seq: 1, Extras: &Extras{Related: SampleIdentity{someGUID, 1}}}, InlineQoS: InlineQoS{RelatedIn: LegacyRelated},
	}},
	{"length of zero", "15 04 #0000 #0000 #0010" + ids + seq1 + "00010000", &Data{Endpoints: pair, Attributes: Attributes{Seq: 1}, Payload: []byte{0, 1, 0, 0}}},
	{"fields from a later version", "15 04 #001c #ffff #0014" + ids + seq1 + "ffffffff 00010000", &Data{Endpoints: pair, Attributes: Attributes{Seq: 1}, Payload: []byte{0, 1, 0, 0}}},
	{"unknown parameters", "15 02 #0028 #0000 #0010" + ids + seq1 + "#0000 #0000 #0056 #0004 01020304 #c00f #0000 #3f02 #0000", &Data{Endpoints: pair, Attributes: Attributes{Seq: 1}}},
	{"must-understand parameter", "15 02 #001c #0000 #0010" + ids + seq1 + "#4099 #0000 #0001 #0000",
		&Data{Endpoints: pair, Attributes: Attributes{Seq: 1}, InlineQoS: InlineQoS{Unintelligible: true}}},
	{"Fast DDS's first request", "06 00 #0018" + ids + "#00000000 #00000000 #00000000 #00000001", &AckNack{Endpoints: pair, Count: 1}},
	{"bits beyond the span", "06 00 #001c" + ids + seq1 + "#00000001 #ffffffff #00000001", &AckNack{Endpoints: pair, Missing: set[SequenceNumber](1, 1), Count: 1}},
	{"reply", "0f 02 #0038 #00000001 #00000001 #00001cf3 000000000000000000000000 7f000001 #00000001 #00000001 #00001ce9 000000000000000000000000 efff0001",
		&InfoReply{udp("127.0.0.1:7411"), udp("239.255.0.1:7401")}},
	{"reply over IPv4", "0d 00 #0008 #7f000001 #00001cf3", &InfoReply{Unicast: udp("127.0.0.1:7411")}},
	{"header extension", "00 be #0020 #00000100 #00000002 #80000000 01020304 0102030405060708 aabbccdd 00000000",
		&HeaderExtension{256, 2.5e9, [4]byte{1, 2, 3, 4}, [8]byte{1, 2, 3, 4, 5, 6, 7, 8}, []byte{0xaa, 0xbb, 0xcc, 0xdd}, make([]byte, 4)}},
	{"header extension with MD5", "00 60 #0010" + hashHex, &HeaderExtension{Checksum: hash[:]}},
}

func TestParse(t *testing.T) {
	for _, e := range slices.Concat(canonical, foreign) {
		for _, o := range bothOrders {
			if got, err := parseOne(spellSubmessage(e.fields, o)); err != nil || !reflect.DeepEqual(got, e.want) {
				t.Errorf("%s, big endian %v: got %+v (%v), want %+v", e.name, o, got, err, e.want)
			}
		}
	}
}

func TestAppend(t *testing.T) {
	for _, e := range canonical {
		want := spellSubmessage(e.fields, LittleEndian)
		if got := e.want.(appender).Append([]byte{9}); !bytes.Equal(got[1:], want) {
			t.Errorf("%s: got %x, want %x", e.name, got[1:], want)
		}
		if sized, ok := e.want.(interface{ Size() int }); ok && sized.Size() != len(want) {
			t.Errorf("%s: Size is %d, want %d", e.name, sized.Size(), len(want))
		}
	}
}

func TestParseLeavesNothingOfTheLastSubmessage(t *testing.T) {
	used := map[SubmessageKind]parser{}
	for _, e := range slices.Concat(canonical, foreign, canonical) {
		var s Submessage
		if _, err := s.Parse(spellSubmessage(e.fields, LittleEndian)); err != nil {
			t.Fatal(err)
		}
		if used[s.Kind] == nil {
			used[s.Kind] = parserFor(s.Kind)
		}
		if err := used[s.Kind].Parse(&s); err != nil || !reflect.DeepEqual(used[s.Kind], e.want) {
			t.Errorf("%s: got %+v (%v), want %+v", e.name, used[s.Kind], err, e.want)
		}
	}
}

func TestInvalid(t *testing.T) {
	const seq0, unknown = " #00000000 #00000000 ", " #ffffffff #00000000 "
	const fragment = "16 00 #0000 #0000 #001c" + ids + seq1
	for name, fields := range map[string]string{
		"length past the end":        "07 00 #0020" + ids + seq1 + seq1 + "#00000001",
		"data and key":               "15 0c #0000 #0000 #0010" + ids + seq1 + "00010000",
		"sequence number zero":       "15 04 #0000 #0000 #0010" + ids + seq0 + "00010000",
		"sequence number unknown":    "15 04 #0000 #0000 #0010" + ids + unknown + "00010000",
		"payload inside the fields":  "15 04 #0000 #0000 #000c" + ids + seq1 + "00010000",
		"payload past the end":       "15 04 #0000 #0000 #0018" + ids + seq1 + "00010000",
		"no sentinel":                "15 02 #0000 #0000 #0010" + ids + seq1 + "#0071 #0004 00000001",
		"short key hash":             "15 02 #0000 #0000 #0010" + ids + seq1 + "#0070 #0004 00000001 #0001 #0000",
		"parameter past the end":     "15 02 #0000 #0000 #0010" + ids + seq1 + "#0099 #0010 #0001 #0000",
		"fragment zero":              fragment + "#00000000 #0001 #0004 #00000008 01020304",
		"fragment beyond the sample": fragment + "#00000003 #0001 #0004 #00000008 01020304",
		"fragments of no size":       fragment + "#00000001 #0001 #0000 #00000008 01020304",
		"no fragments":               fragment + "#00000001 #0000 #0004 #00000008 01020304",
		"missing fragment":           fragment + "#00000001 #0002 #0004 #00000008 01020304",
		"first is zero":              "07 00 #0000" + ids + seq0 + seq1 + "#00000001",
		"last before first":          "07 00 #0000" + ids + "#00000000 #00000003" + seq1 + "#00000001",
		"last would overflow":        "07 00 #0000" + ids + seq1 + "#7fffffff #ffffffff #00000001",
		"last fragment zero":         "13 00 #0000" + ids + seq1 + "#00000000 #00000001",
		"257 bits":                   "06 00 #0000" + ids + seq1 + "#00000101" + strings.Repeat(" 00000000", 10),
		"a bit count that wraps":     "06 00 #0000" + ids + seq1 + "#ffffffff #00000001",
		"request from zero":          "06 00 #0000" + ids + seq0 + "#00000001 #80000000 #00000001",
		"fragment set from zero":     "12 00 #0000" + ids + seq1 + "#00000000 #00000000 #00000001",
		"fragment set that wraps":    "12 00 #0000" + ids + seq1 + "#ffffffff #00000002 #c0000000 #00000001",
		"gap up to zero":             "08 00 #0000" + ids + seq1 + seq0 + "#00000000",
		"too many locators":          "0f 00 #0000 #0aaaaaab" + hashHex,
		"short header extension":     "00 10 #0004 01020304",
	} {
		for _, o := range bothOrders {
			if got, err := parseOne(spellSubmessage(fields, o)); !errors.Is(err, ErrMalformed) {
				t.Errorf("%s: got %+v (%v)", name, got, err)
			}
		}
	}
}

func TestEveryTruncationIsMalformed(t *testing.T) {
	for _, e := range canonical {
		b := spellSubmessage(e.fields, BigEndian)
		needed := len(b) - SubmessageHeaderSize
		switch want := e.want.(type) {
		case *Data:
			needed -= len(want.Payload)
		case *DataFrag:
			needed -= -len(want.Payload) & 3
		}
		for n := range needed {
			s := Submessage{SubmessageKind(b[0]), b[1], b[SubmessageHeaderSize:][:n:n]}
			if parserFor(s.Kind).Parse(&s) == nil {
				t.Errorf("%s: accepted %d bytes of %d", e.name, n, needed)
			}
		}
	}
}

func hasExtras(p parser) bool {
	d, ok := p.(*Data)
	return ok && d.Extras != nil
}

func TestNoAllocations(t *testing.T) {
	for _, e := range canonical {
		b, s := spellSubmessage(e.fields, LittleEndian), new(Submessage)
		p, out := parserFor(SubmessageKind(b[0])), make([]byte, 0, len(b))
		if n := testing.AllocsPerRun(10, func() {
			if _, err := s.Parse(b); err != nil || p.Parse(s) != nil {
				t.Fatal(e.name)
			}
			p.(appender).Append(out)
		}); n != 0 && !hasExtras(p) {
			t.Errorf("%s: %v allocations", e.name, n)
		}
	}
}

// FuzzSubmessages checks that nothing panics, and that what is read is written back to the same effect.
func FuzzSubmessages(f *testing.F) {
	for _, e := range slices.Concat(canonical, foreign) {
		for _, o := range bothOrders {
			f.Add(spellSubmessage(e.fields, o))
		}
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		for b = b[:min(len(b), 60000)]; len(b) > 0; {
			var s Submessage
			var err error
			b, err = s.Parse(b)
			if err != nil {
				return
			}
			_, _ = ParseInfoTS(&s)
			_, _ = ParseInfoDst(&s)
			_, _ = ParseInfoSrc(&s)
			p := parserFor(s.Kind)
			if p == nil || p.Parse(&s) != nil {
				continue
			}
			if a, ok := p.(appender); ok {
				written := a.Append(nil)
				if again, err := parseOne(written); err != nil || !bytes.Equal(again.(appender).Append(nil), written) {
					t.Fatalf("%+v became %+v (%v)", p, again, err)
				}
			}
		}
	})
}

const guid = " 01020304 05060708 090a0b0c 00000104 "

var someGUID = GUID{GUIDPrefix{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 0x104}
