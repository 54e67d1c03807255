package transform

// Receiver opens what one Sender protects. It is safe for concurrent use.
type Receiver struct {
	kind             Kind
	id, receiverID   KeyID
	common, receiver *masterKey
}

// NewReceiver starts to use m, whose kind is not None.
func NewReceiver(m Material) *Receiver {
	return &Receiver{m.Kind, m.ID, m.ReceiverID, m.commonKey(), m.receiverKey()}
}

// Kind is the transformation that r opens.
func (r *Receiver) Kind() Kind { return r.kind }

// ID names r's key.
func (r *Receiver) ID() KeyID { return r.id }

// Addressed reports whether e claims to have a tag for this receiver alone.
func (r *Receiver) Addressed(e *Envelope) bool { return r.ownTag(e) != nil }

func (r *Receiver) ownTag(e *Envelope) []byte {
	for tags := e.receiverTags; len(tags) > 0 && r.receiver != nil; tags = tags[receiverTagSize:] {
		if KeyID(be.Uint32(tags)) == r.receiverID {
			return tags[4:receiverTagSize]
		}
	}
	return nil
}

// ProvesOrigin reports whether e has a valid tag for this receiver alone. That tag
// covers only the common one, so Open has to succeed afterwards.
func (r *Receiver) ProvesOrigin(e *Envelope) bool {
	tag := r.ownTag(e)
	return tag != nil && r.receiver.open(e.nonce, tag, e.tag)
}

// Open verifies e and returns its content. It decrypts in place, and so can be tried only once.
func (r *Receiver) Open(e *Envelope) (content []byte, ok bool) {
	switch {
	case e.Kind != r.kind || e.ID != r.id:
		return nil, false
	case r.kind.Encrypts():
		return e.content, r.common.open(e.nonce, append(e.content, e.tag...), nil)
	}
	if r.common.open(e.nonce, e.tag, e.content) {
		return e.content, true
	}
	for end := len(e.content) - 1; end >= len(e.content)-e.slack; end-- {
		if r.common.open(e.nonce, e.content[end:end+tagSize], e.content[:end]) {
			return e.content[:end], true
		}
	}
	return nil, false
}
