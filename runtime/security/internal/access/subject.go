package access

import (
	"crypto/x509/pkix"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/fnmatch"
)

var attributeOIDs = map[string]string{
	"CN": "2.5.4.3", "SN": "2.5.4.4", "SERIALNUMBER": "2.5.4.5", "C": "2.5.4.6", "L": "2.5.4.7",
	"ST": "2.5.4.8", "STREET": "2.5.4.9", "O": "2.5.4.10", "OU": "2.5.4.11", "TITLE": "2.5.4.12",
	"POSTALCODE": "2.5.4.17", "GN": "2.5.4.42", "INITIALS": "2.5.4.43", "DNQUALIFIER": "2.5.4.46",
	"PSEUDONYM": "2.5.4.65", "UID": "0.9.2342.19200300.100.1.1", "DC": "0.9.2342.19200300.100.1.25",
	"EMAILADDRESS": "1.2.840.113549.1.9.1", "E": "1.2.840.113549.1.9.1",
}

// The syntax of RFC 4514.
var (
	assertionSyntax = regexp.MustCompile(`(?s)(?:\\.|[^,\\])+`)
	escapeSyntax    = regexp.MustCompile(`(?s)\\(?:[[:xdigit:]]{2}|.)`)
)

func unescape(escape string) string {
	if octet, err := hex.DecodeString(escape[1:]); err == nil {
		return string(octet)
	}
	return escape[1:]
}

// slashSyntax finds where an attribute starts in OpenSSL's older form, /C=US/O=Acme/CN=name.
var slashSyntax = regexp.MustCompile(`/([[:alnum:].]+=)`)

// isFor reports whether g names exactly the attributes of subject, in any order.
// RFC 4514's form is tried first, because SROS 2's common names have slashes in them.
func (g *Grant) isFor(subject pkix.Name) bool {
	name, fits := string(g.Subject), func(want, got string) bool { return want == got }
	if name == "" {
		name, fits = string(g.SubjectPattern), matchesPath
	}
	return names(name, subject, fits) || names(slashSyntax.ReplaceAllString(name, ",$1"), subject, fits)
}

func names(name string, subject pkix.Name, fits func(want, got string) bool) bool {
	left := slices.Clone(subject.Names)
	for _, assertion := range assertionSyntax.FindAllString(name, -1) {
		oid, want, _ := strings.Cut(assertion, "=")
		oid, want = strings.TrimSpace(oid), escapeSyntax.ReplaceAllStringFunc(strings.TrimSpace(want), unescape)
		if known, ok := attributeOIDs[strings.ToUpper(oid)]; ok {
			oid = known
		}
		i := slices.IndexFunc(left, func(a pkix.AttributeTypeAndValue) bool {
			got, isText := a.Value.(string)
			return isText && a.Type.String() == oid && fits(want, got)
		})
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return name != "" && len(left) == 0
}

// matchesPath is fnmatch with FNM_PATHNAME: no wildcard matches a slash.
func matchesPath(pattern, name string) bool {
	return slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(name, "/"), fnmatch.Match)
}
