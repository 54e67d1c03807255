package wire

const (
	flagInvalidate = 0x02
	flagMulticast  = 0x02
)

// The lengths of the submessages that set the context for later ones.
const (
	InfoTSSize  = SubmessageHeaderSize + 8
	InfoDstSize = SubmessageHeaderSize + 12
	InfoSrcSize = SubmessageHeaderSize + 20
)

// ParseInfoTS reads the source time of the changes that follow (9.4.5.12).
func ParseInfoTS(s *Submessage) (Timestamp, error) {
	switch {
	case s.Flags&flagInvalidate != 0:
		return 0, nil
	case len(s.Body) < InfoTSSize-SubmessageHeaderSize:
		return 0, ErrMalformed
	}
	return s.Order().timestamp(s.Body), nil
}

// AppendInfoTS appends an INFO_TS submessage.
func AppendInfoTS(b []byte, t Timestamp) []byte {
	b = AppendSubmessageHeader(b, KindInfoTS, 0, InfoTSSize-SubmessageHeaderSize)
	nanos := uint64(t.nanoseconds())
	return le.AppendUint64(b, nanos/1e9|uint64(fraction(nanos%1e9))<<32)
}

// ParseInfoDst reads whom the submessages that follow are for (9.4.5.9).
func ParseInfoDst(s *Submessage) (GUIDPrefix, error) {
	if len(s.Body) < InfoDstSize-SubmessageHeaderSize {
		return GUIDPrefix{}, ErrMalformed
	}
	return GUIDPrefix(s.Body), nil
}

// AppendInfoDst appends an INFO_DST submessage.
func AppendInfoDst(b []byte, to GUIDPrefix) []byte {
	return append(AppendSubmessageHeader(b, KindInfoDst, 0, len(to)), to[:]...)
}

// ParseInfoSrc reads the header that holds for the submessages that follow (9.4.5.11).
func ParseInfoSrc(s *Submessage) (h Header, err error) {
	if len(s.Body) < InfoSrcSize-SubmessageHeaderSize {
		return h, ErrMalformed
	}
	err = h.parseSource(s.Body[4:])
	return h, err
}

// AppendInfoSrc appends an INFO_SRC submessage.
func AppendInfoSrc(b []byte, h *Header) []byte {
	b = AppendSubmessageHeader(b, KindInfoSrc, 0, InfoSrcSize-SubmessageHeaderSize)
	return h.appendSource(append(b, 0, 0, 0, 0))
}

// InfoReply says where the sender would like answers (9.4.5.10, 9.4.5.15). It holds the first locator of each list.
type InfoReply struct{ Unicast, Multicast Locator }

// Parse reads an INFO_REPLY or INFO_REPLY_IP4 submessage.
func (r *InfoReply) Parse(s *Submessage) error {
	*r = InfoReply{}
	rest, err := replyLocator(&r.Unicast, s, s.Body)
	if err == nil && s.Flags&flagMulticast != 0 {
		_, err = replyLocator(&r.Multicast, s, rest)
	}
	return err
}

func replyLocator(l *Locator, s *Submessage, b []byte) (rest []byte, err error) {
	o := s.Order()
	if s.Kind == KindInfoReplyIP4 {
		if len(b) < 8 {
			return nil, ErrMalformed
		}
		*l = Locator{Kind: LocatorUDPv4, Port: o.Uint32(b[4:])}
		BigEndian.AppendUint32(l.Address[:12], o.Uint32(b))
		return b[8:], nil
	}
	if len(b) < 4 {
		return nil, ErrMalformed
	}
	count, b := o.Uint32(b), b[4:]
	if count > uint32(len(b)/LocatorSize) {
		return nil, ErrMalformed
	}
	if count > 0 {
		*l = o.Locator(b)
	}
	return b[count*LocatorSize:], nil
}
