package keystore

import (
	_ "embed"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/zdds-go/zdds/internal/fnmatch"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
)

//go:embed governance.xml
var defaultGovernance []byte

func (o *Options) governance() []byte {
	if o.Governance == nil {
		return defaultGovernance
	}
	return o.Governance
}

// checkGovernance refuses a document under which no participant of some domain could start.
func checkGovernance(xml []byte) error {
	g, err := access.ParseGovernance(xml)
	if err != nil {
		return err
	}
	for _, rule := range g.Domains {
		if err := rule.Check(); err != nil {
			return err
		}
	}
	return nil
}

// Participant says who a participant is and all that it may do.
type Participant struct {
	// Name is the common name in its certificate, and its folder. It has letters, digits,
	// '.', '_' and '-', and may have slashes, as the name of an SROS 2 enclave does.
	Name string
	// Publish and Subscribe list topics, with *, ? and [] as wildcards.
	Publish, Subscribe []string
	// Partitions are those it may use, with wildcards. None means the default partition.
	Partitions []string
	// Domains are those it may join, up to 230. None means domain 0.
	Domains []int
	// ValidFor shortens its life, which otherwise ends with the authority's.
	ValidFor time.Duration
}

// Every vendor reads such a name alike in a subject, and it cannot lead out of a folder.
var nameSyntax = regexp.MustCompile(`^(/|/?\w[\w.-]*(/\w[\w.-]*)*)$`)

func checkName(name string) error {
	if !nameSyntax.MatchString(name) || len(name) > maxNameLength {
		return fmt.Errorf("the name %q is not up to %d letters, digits, '.', '_', '-' and '/'", name, maxNameLength)
	}
	return nil
}

func (p *Participant) check() error {
	for _, x := range slices.Concat(p.Publish, p.Subscribe, p.Partitions) {
		if !fnmatch.Valid(x) || !utf8.ValidString(x) || x != strings.TrimSpace(x) || strings.ContainsFunc(x, unicode.IsControl) {
			return fmt.Errorf("malformed expression %q", x)
		}
	}
	if slices.Contains(slices.Concat(p.Publish, p.Subscribe), "") {
		return fmt.Errorf("participant %q has a topic with no name", p.Name)
	}
	for _, domain := range p.Domains {
		if domain < 0 || domain > maxDomain {
			return fmt.Errorf("domain %d is not from 0 to %d", domain, maxDomain)
		}
	}
	if p.ValidFor < 0 {
		return fmt.Errorf("ValidFor is %v", p.ValidFor)
	}
	return checkName(p.Name)
}

type permissionsDocument struct {
	XMLName xml.Name `xml:"dds"`
	Grant   grant    `xml:"permissions>grant"`
}

type grant struct {
	Name     string   `xml:"name,attr"`
	Subject  string   `xml:"subject_name"`
	Validity validity `xml:"validity"`
	Rules    string   `xml:",innerxml"`
}

type validity struct {
	NotBefore string `xml:"not_before"`
	NotAfter  string `xml:"not_after"`
}

// grantIndent is that of a grant's children.
const grantIndent = "      "

type allowRule struct {
	XMLName   xml.Name  `xml:"allow_rule"`
	Domains   []int     `xml:"domains>id"`
	Publish   *criteria `xml:"publish"`
	Subscribe *criteria `xml:"subscribe"`
}

type criteria struct {
	Topics     []string       `xml:"topics>topic"`
	Partitions *partitionList `xml:"partitions"`
}

type partitionList struct {
	Names []string `xml:"partition"`
}

func (p *Participant) criteria(topics []string) *criteria {
	switch {
	case len(topics) == 0:
		return nil
	case len(p.Partitions) == 0:
		return &criteria{Topics: topics}
	}
	return &criteria{topics, &partitionList{p.Partitions}}
}

// rules returns the XML of what p may do.
func (p *Participant) rules() (string, error) {
	r := allowRule{Domains: p.Domains, Publish: p.criteria(p.Publish), Subscribe: p.criteria(p.Subscribe)}
	if len(r.Domains) == 0 {
		r.Domains = []int{0}
	}
	text, err := xml.MarshalIndent(r, grantIndent, "  ")
	return strings.TrimSpace(string(text)) + "\n" + grantIndent + "<default>DENY</default>", err
}

// permissions returns a document whose grant lasts as long as the certificate.
func (e *entry) permissions() ([]byte, error) {
	if e.Rules == "" {
		return nil, fmt.Errorf("the rights of %q are not known, since its folder had no valid permissions, or grants that differ; set them anew", e.Name)
	}
	const dateTime = "2006-01-02T15:04:05Z"
	text, err := xml.MarshalIndent(permissionsDocument{Grant: grant{
		Name: e.Name, Subject: e.Subject, Rules: "\n" + grantIndent + e.Rules,
		Validity: validity{e.Certificate.NotBefore.UTC().Format(dateTime), e.Certificate.NotAfter.UTC().Format(dateTime)},
	}}, "", "  ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}
