package wire

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const prefixHex = " 0102030405060708090a0b0c "

var prefix = GUIDPrefix(spell(prefixHex, BigEndian))

func TestMessage(t *testing.T) {
	const headerHex = "52545053 0205 010f" + prefixHex
	header := Header{Version, 0x010f, prefix}
	parts := []string{
		"09 00 #0008 #00000002 #40000000",
		"01 00 #0000",
		"01 00 #0004 00000000",
		"0e 00 #000c" + prefixHex,
		"0c 00 #0014 00000000 0205 010f" + prefixHex,
	}
	for _, o := range bothOrders {
		message := spell(headerHex, o)
		for _, part := range parts {
			message = append(message, spellSubmessage(part, o)...)
		}
		written := AppendInfoSrc(AppendInfoDst(AppendPad(AppendPad(AppendInfoTS(header.Append(nil), 2.25e9), 4), 8), prefix), &header)
		if o == LittleEndian && !bytes.Equal(written, message) {
			t.Errorf("wrote %x, want %x", written, message)
		}

		var h Header
		rest, err := h.Parse(message)
		s := make([]Submessage, len(parts))
		for i := 0; i < len(s) && err == nil; i++ {
			rest, err = s[i].Parse(rest)
		}
		if err != nil || h != header || len(rest) != 0 {
			t.Fatalf("got %+v with %x left (%v)", h, rest, err)
		}
		stamp, _ := ParseInfoTS(&s[0])
		to, _ := ParseInfoDst(&s[3])
		from, _ := ParseInfoSrc(&s[4])
		if stamp != 2.25e9 || to != prefix || from != header {
			t.Errorf("got %v, %v and %+v", stamp, to, from)
		}
	}
}

func TestBadHeaders(t *testing.T) {
	for _, fields := range []string{"", "52545053 0205 010f 01", "52545058 0205 010f" + prefixHex, "52545053 0300 010f" + prefixHex} {
		if _, err := new(Header).Parse(spell(fields, BigEndian)); err == nil {
			t.Errorf("accepted %q", fields)
		}
	}
}

func TestNoTimestamp(t *testing.T) {
	for _, fields := range []string{"09 02 #0000 ffffffff", "09 00 #0008 #ffffffff #ffffffff ffffffff"} {
		var s Submessage
		rest, _ := s.Parse(spellSubmessage(fields, BigEndian))
		if stamp, err := ParseInfoTS(&s); err != nil || !stamp.Time().IsZero() || len(rest) != 4 {
			t.Errorf("%s: got %v with %x left (%v)", fields, stamp, rest, err)
		}
	}
}

func TestTimestampsKeepTheirNanoseconds(t *testing.T) {
	for _, want := range []Timestamp{TimeZero, 1, 999_999_999, 1<<31*1e9 + 1, MaxTimestamp} {
		if got := LittleEndian.timestamp(AppendInfoTS(nil, want)[SubmessageHeaderSize:]); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestDurations(t *testing.T) {
	for fields, d := range map[string]time.Duration{
		"#00000000 #00000000": 0,
		"#00000003 #80000000": 3500 * time.Millisecond,
		"#7fffffff #ffffffff": Infinite,
	} {
		for _, o := range bothOrders {
			if b := spell(fields, o); o.Duration(b) != d || !bytes.Equal(o.AppendDuration(nil, d), b) {
				t.Errorf("%s reads as %v, and %v is written as %x", fields, o.Duration(b), d, o.AppendDuration(nil, d))
			}
		}
	}
	if d := BigEndian.Duration(spell("#ffffffff #00000000", BigEndian)); d >= 0 {
		t.Errorf("minus one second reads as %v", d)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		d := time.Duration(random.Int64N(1e9))
		b := BigEndian.AppendDuration(nil, d)
		truncated := time.Duration(uint64(BigEndian.Uint32(b[4:])) * 1e9 >> 32)
		if BigEndian.Duration(b) != d || truncated != d {
			t.Fatalf("%v comes back as %v, or as %v to a peer that truncates", d, BigEndian.Duration(b), truncated)
		}
	}
}

func TestLocators(t *testing.T) {
	for address, fields := range map[string]string{
		"127.0.0.1:7410": "#00000001 #00001cf2 000000000000000000000000 7f000001",
		"[::1]:7410":     "#00000002 #00001cf2 000000000000000000000000 00000001",
	} {
		for _, o := range bothOrders {
			if b := spell(fields, o); o.Locator(b).String() != address || !bytes.Equal(o.AppendLocator(nil, udp(address)), b) {
				t.Errorf("%s reads as %v, and is written as %x", address, o.Locator(b), o.AppendLocator(nil, udp(address)))
			}
		}
	}
	for _, l := range []Locator{{Kind: LocatorUDPv4}, {Kind: LocatorUDPv4, Port: 1 << 16}, {Kind: 16, Port: 7410}} {
		if l.AddrPort().IsValid() {
			t.Errorf("%v has a UDP address", l)
		}
	}
}

func TestPorts(t *testing.T) {
	got := []int{DiscoveryMulticastPort(2), UserMulticastPort(2), DiscoveryUnicastPort(2, 3), UserUnicastPort(2, 3)}
	if want := []int{7900, 7901, 7916, 7917}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if UserUnicastPort(MaxDomain, 0) > math.MaxUint16 || DiscoveryMulticastPort(MaxDomain+1) <= math.MaxUint16 {
		t.Error("MaxDomain is not the last domain whose ports fit")
	}
}

func TestEntities(t *testing.T) {
	guid := GUID{prefix, UserEntity(0x0d0e0f, KindKeyedWriter)}
	if b := guid.Bytes(); !bytes.Equal(b[:], spell(prefixHex+"0d0e0f02", BigEndian)) || GUIDFrom(b) != guid {
		t.Errorf("%v is written as %x", guid, b)
	}
	for id, want := range map[EntityID][4]bool{
		0x102: {true, true, false, true}, 0x103: {true, true, false, false},
		0x104: {true, false, true, false}, 0x107: {true, false, true, true},
		EntitySPDPWriter: {false, true, false, true}, EntityParticipant: {},
	} {
		if got := [4]bool{id.IsUser(), id.IsWriter(), id.IsReader(), id.IsKeyed()}; got != want {
			t.Errorf("%v is user, writer, reader, keyed: %v, want %v", id, got, want)
		}
	}
}

func TestNumberSetReach(t *testing.T) {
	s := set[SequenceNumber](10, 265, 10, 42)
	if s.Add(9) || s.Add(266) || s.Span != SetSpan || !slices.Equal(slices.Collect(s.All()), []SequenceNumber{10, 42, 265}) {
		t.Errorf("got %v with span %d", slices.Collect(s.All()), s.Span)
	}
}

func TestCountWraps(t *testing.T) {
	if !Count(math.MinInt32).After(math.MaxInt32) || Count(1).After(1) || Count(1).After(2) {
		t.Error("counts are out of order")
	}
}
