package access

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// Protection is one of the standard's protection kinds.
type Protection uint8

// The kinds of protection.
const (
	None Protection = iota
	Sign
	Encrypt
	SignWithOrigin
	EncryptWithOrigin
)

var protectionNames = []string{"NONE", "SIGN", "ENCRYPT", "SIGN_WITH_ORIGIN_AUTHENTICATION", "ENCRYPT_WITH_ORIGIN_AUTHENTICATION"}

func (p Protection) String() string { return protectionNames[p] }

// UnmarshalText reads the standard's name.
func (p *Protection) UnmarshalText(text []byte) error {
	i := slices.Index(protectionNames, string(bytes.TrimSpace(text)))
	if i < 0 {
		return fmt.Errorf("unknown protection kind %q", text)
	}
	*p = Protection(i)
	return nil
}

// Encrypts reports whether p hides what it protects.
func (p Protection) Encrypts() bool { return p == Encrypt || p == EncryptWithOrigin }

// ProvesOrigin reports whether p keeps one receiver from posing as the sender to another.
func (p Protection) ProvesOrigin() bool { return p >= SignWithOrigin }

// Governance says how each domain is protected.
type Governance struct {
	Domains []DomainRule `xml:"domain_access_rules>domain_rule"`
}

// DomainRule says how some domains are protected.
type DomainRule struct {
	Domains              domainSet   `xml:"domains"`
	AllowUnauthenticated flag        `xml:"allow_unauthenticated_participants"`
	ControlJoin          flag        `xml:"enable_join_access_control"`
	Discovery            Protection  `xml:"discovery_protection_kind"`
	Liveliness           Protection  `xml:"liveliness_protection_kind"`
	Message              Protection  `xml:"rtps_protection_kind"`
	KeyRevision          flag        `xml:"enable_key_revision"`
	PreSharedKey         Protection  `xml:"rtps_psk_protection_kind"`
	Topics               []TopicRule `xml:"topic_access_rules>topic_rule"`
}

// TopicRule says how some topics are protected.
type TopicRule struct {
	Expression        expression `xml:"topic_expression"`
	ProtectDiscovery  flag       `xml:"enable_discovery_protection"`
	ProtectLiveliness flag       `xml:"enable_liveliness_protection"`
	ControlRead       flag       `xml:"enable_read_access_control"`
	ControlWrite      flag       `xml:"enable_write_access_control"`
	Submessage        Protection `xml:"metadata_protection_kind"`
	Payload           Protection `xml:"data_protection_kind"`
}

var governanceSchema = schema{
	"":                    {required: "dds"},
	"dds":                 {required: "domain_access_rules"},
	"domain_access_rules": listOf("domain_rule"),
	"domain_rule": {
		required: `domains allow_unauthenticated_participants enable_join_access_control
			discovery_protection_kind liveliness_protection_kind rtps_protection_kind topic_access_rules`,
		optional: "enable_key_revision rtps_psk_protection_kind",
	},
	"domains":            domainsChildren,
	"id_range":           rangeChildren,
	"topic_access_rules": listOf("topic_rule"),
	"topic_rule": {required: `topic_expression enable_discovery_protection enable_liveliness_protection
		enable_read_access_control enable_write_access_control metadata_protection_kind data_protection_kind`},
}

// ParseGovernance reads the XML of a governance document.
func ParseGovernance(text []byte) (*Governance, error) {
	return decode[Governance](text, governanceSchema)
}

// For returns the first rule for a domain, unless it asks for what cannot be done.
func (g *Governance) For(d Domain) (*DomainRule, error) {
	i := slices.IndexFunc(g.Domains, func(r DomainRule) bool { return r.Domains.contains(d) })
	if i < 0 {
		return nil, fmt.Errorf("no rule for %v", d)
	}
	switch r := &g.Domains[i]; {
	case bool(r.KeyRevision):
		return nil, errors.New("enable_key_revision is not supported")
	case r.PreSharedKey != None:
		return nil, errors.New("rtps_psk_protection_kind is not supported")
	case r.Check() != nil:
		return nil, r.Check()
	default:
		return r, nil
	}
}

// Check returns an error if r asks for what the standard forbids.
func (r *DomainRule) Check() error {
	if bool(r.AllowUnauthenticated) && r.Message != None {
		return errors.New("allow_unauthenticated_participants needs rtps_protection_kind NONE")
	}
	if slices.ContainsFunc(r.Topics, func(t TopicRule) bool { return t.Payload.ProvesOrigin() }) {
		return errors.New("data_protection_kind has to be NONE, SIGN or ENCRYPT")
	}
	return nil
}

// Topic returns the first rule for a topic.
func (r *DomainRule) Topic(name string) (*TopicRule, error) {
	i := slices.IndexFunc(r.Topics, func(t TopicRule) bool { return t.Expression.matches(name) })
	if i < 0 {
		return nil, fmt.Errorf("governance has no rule for topic %q", name)
	}
	return &r.Topics[i], nil
}

// Controls reports whether an action on the topic needs a permission.
func (t *TopicRule) Controls(a Action) bool {
	return bool(a == Publish && t.ControlWrite || a == Subscribe && t.ControlRead)
}

// Info is how discovery announces protection: a general mask and the plugin's.
type Info [2]uint32

const validMask = 1 << 31

func mask(bits ...bool) uint32 {
	m := uint32(validMask)
	for i, set := range bits {
		if set {
			m |= 1 << i
		}
	}
	return m
}

// Info returns the masks of a participant under r.
func (r *DomainRule) Info() Info {
	return Info{
		mask(r.Message != None, r.Discovery != None, r.Liveliness != None),
		mask(r.Message.Encrypts(), r.Discovery.Encrypts(), r.Liveliness.Encrypts(),
			r.Message.ProvesOrigin(), r.Discovery.ProvesOrigin(), r.Liveliness.ProvesOrigin()),
	}
}

// Info returns the masks of an endpoint under t.
func (t *TopicRule) Info() Info {
	return Info{
		mask(bool(t.ControlRead), bool(t.ControlWrite), bool(t.ProtectDiscovery),
			t.Submessage != None, t.Payload != None, t.Payload.Encrypts(), bool(t.ProtectLiveliness)),
		mask(t.Submessage.Encrypts(), t.Payload.Encrypts(), t.Submessage.ProvesOrigin()),
	}
}

// Agrees reports whether a peer announces the same protection, or does not say.
func (i Info) Agrees(peer Info) bool {
	same := func(n int) bool { return peer[n]&validMask == 0 || peer[n] == i[n] }
	return same(0) && same(1)
}

func (i Info) String() string { return fmt.Sprintf("%08x.%08x", i[0], i[1]) }
