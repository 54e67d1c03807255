package dds

// The causes of drops, which are the keys of [Stats.Drops] and [ParticipantStats.Drops].
// docs/metrics.md says what each counts.
const (
	// Samples that a policy or the program turned away.
	DropReplaced         = "replaced_before_taken"
	DropFiltered         = "filtered"
	DropTimeFilter       = "time_filter"
	DropNotOwner         = "not_owner"
	DropOlderThanLatest  = "older_than_latest"
	DropLifespanExpired  = "lifespan_expired"
	DropPurged           = "purged"
	DropForAnotherReader = "for_another_reader"
	DropIgnoredWriter    = "ignored_writer"
	DropUnknownInstance  = "unknown_instance"

	// Samples that were lost.
	DropLost             = "lost"
	DropHistoryFull      = "history_full"
	DropReaderLeft       = "reader_left_unacknowledged"
	DropUndecodable      = "undecodable"
	DropUnconvertible    = "unconvertible"
	DropReportedLost     = "reported_lost"
	DropReportedRejected = "reported_rejected"
	DropReliableBatch    = "reliable_batch"

	// Traffic that was of no use.
	DropDuplicate              = "duplicate"
	DropOverheard              = "overheard_before_match"
	DropUnmatchedWriter        = "from_unmatched_writer"
	DropMalformedPacket        = "malformed_packet"
	DropMalformedAnnouncement  = "malformed_announcement"
	DropMalformedTypeLookup    = "malformed_type_lookup"
	DropFragmentedAnnouncement = "fragmented_announcement"
	DropUnknownSubmessage      = "unknown_submessage"
	DropOtherDomain            = "other_domain"
	DropUnreachableParticipant = "unreachable_participant"

	// Limits.
	DropSampleTooLarge    = "sample_too_large"
	DropOutOfOrderLimit   = "out_of_order_limit"
	DropReassemblyLimit   = "reassembly_limit"
	DropParticipantLimit  = "participant_limit"
	DropEndpointLimit     = "endpoint_limit"
	DropStrangerRateLimit = "stranger_rate_limit"
	DropLocatorLimit      = "locator_limit"
	DropLostWriterLimit   = "lost_writer_limit"
	DropTypeLookupLimit   = "type_lookup_limit"
	DropEventQueueFull    = "event_queue_full"
	DropLogRecord         = "log_record"

	// The transport.
	DropSendFailed          = "send_failed"
	DropSocketOverflow      = "socket_overflow"
	DropSharedMemoryFull    = "shared_memory_full"
	DropSharedMemoryRefused = "shared_memory_refused"

	// Security.
	DropSecurityRefusedParticipant  = "security_refused_participant"
	DropSecurityDeniedEndpoint      = "security_denied_endpoint"
	DropSecurityExpired             = "security_expired"
	DropSecurityUnprotected         = "security_unprotected"
	DropSecurityPlainAnnouncement   = "security_plain_announcement"
	DropSecurityForged              = "security_forged"
	DropSecurityMalformed           = "security_malformed"
	DropSecurityUnusableKey         = "security_unusable_key"
	DropSecurityReplayed            = "security_replayed"
	DropSecurityNoKey               = "security_no_key"
	DropSecurityStaleHandshake      = "security_stale_handshake"
	DropSecurityUnreadHandshake     = "security_unread_handshake"
	DropSecurityUnfinishedHandshake = "security_unfinished_handshake"
	DropSecurityHandshakeLimit      = "security_handshake_limit"
	DropSecurityHandshakeSizeLimit  = "security_handshake_size_limit"
	DropSecurityHandshakeRateLimit  = "security_handshake_rate_limit"
	DropSecurityKeyLimit            = "security_key_limit"
)
