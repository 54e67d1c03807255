package vendors

// SendsBatches reports whether submessages 0x18 and 0x19 are DATA_BATCH and HEARTBEAT_BATCH under id.
func SendsBatches(id ID) bool { return id == Connext }

// IsAnnotation reports whether a vendor's own kind of submessage only describes the message that it is in.
func IsAnnotation(id ID, kind uint8) bool {
	switch id {
	case FastDDS, Connext:
		return kind == 0x80 // statistics, and a checksum
	case Cyclone:
		return kind == 0x81 || kind == 0x82 // the message's length, and its sender
	}
	return false
}
