package bridge

import (
	"fmt"
	"net/url"
	"strings"
)

// A subject is zdds.SITE.CLASS.NAME.DETAIL, where NAME has a token for each element between its slashes.
const root = "zdds"

// The classes of subject.
const (
	classAnnouncement = "announce"
	classBestEffort   = "best-effort"
	classBulk         = "best-effort-bulk"
	classReliable     = "reliable"
	classDurable      = "durable"
	classCall         = "call"
	classJSON         = "json"
	classPosition     = "position"
	classClock        = "clock"
)

// anySite stands for all sites. No site has that name.
const anySite = "*"

func join(tokens ...string) string { return strings.Join(tokens, ".") }

// escape makes one token of any text. It has no dot, space or wildcard, and no other text gives it.
func escape(text string) string {
	if text == "" {
		return "%"
	}
	var token []byte
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' {
			token = append(token, c)
		} else {
			token = fmt.Appendf(token, "%%%02X", c)
		}
	}
	return string(token)
}

// unescape accepts only what escape gives, so that a name cannot be had under two subjects.
func unescape(token string) (text string, ok bool) {
	text, _ = url.PathUnescape(token) // it is empty after an error
	return text, escape(text) == token
}

func nameTokens(name string) string {
	elements := strings.Split(name, "/")
	for i, element := range elements {
		elements[i] = escape(element)
	}
	return join(elements...)
}

func siteFilter(site string) string {
	if site == anySite {
		return site
	}
	return escape(site)
}

// An address is a subject taken apart. With anySite or the detail "*", it is a filter.
type address struct{ site, class, name, detail string }

func (a address) subject() string {
	return join(root, siteFilter(a.site), a.class, nameTokens(a.name), a.detail)
}

func parseSubject(subject string) (a address, ok bool) {
	tokens := strings.Split(subject, ".")
	if len(tokens) < 5 || tokens[0] != root {
		return a, false
	}
	a.class, a.detail = tokens[2], tokens[len(tokens)-1]
	a.site, ok = unescape(tokens[1])
	elements := tokens[3 : len(tokens)-1]
	for i := 0; ok && i < len(elements); i++ {
		elements[i], ok = unescape(elements[i])
		ok = ok && !strings.Contains(elements[i], "/")
	}
	a.name = strings.Join(elements, "/")
	return a, ok && checkSite(a.site) == nil && len(a.name) <= maxNameBytes && isDetail(a.detail)
}

// isDetail keeps another site from choosing a source's id so that it overfills a position.
func isDetail(detail string) bool {
	id, _, _ := strings.Cut(detail, "~")
	return len(id) <= maxIDBytes && escape(id) == id
}

// source returns the address of the announcement that a message belongs to.
func (a address) source() address {
	a.class = classAnnouncement
	a.detail, _, _ = strings.Cut(a.detail, "~")
	return a
}

// inboxPrefix is where a site gets the server's answers.
func inboxPrefix(site string) string { return join("_INBOX", root, escape(site)) }
