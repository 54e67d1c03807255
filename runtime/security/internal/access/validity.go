package access

import (
	"bytes"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"time"
)

// dateTime is XML Schema's, in UTC unless it says otherwise.
type dateTime struct{ time.Time }

func (t *dateTime) UnmarshalText(text []byte) (err error) {
	s := string(bytes.TrimSpace(text))
	t.Time, err = time.Parse(time.RFC3339, s)
	if err != nil {
		t.Time, err = time.Parse("2006-01-02T15:04:05", s)
	}
	return err
}

// Grants are those of one subject, in the order written. There is at least one.
type Grants []Grant

// maxSubjectsShown bounds the subjects that an error lists.
const maxSubjectsShown = 8

// For returns the grants to a subject.
func (p *Permissions) For(subject pkix.Name) (Grants, error) {
	var found Grants
	var others []word
	for _, g := range p.Grants {
		switch name := g.Subject + g.SubjectPattern; {
		case g.isFor(subject):
			found = append(found, g)
		case len(others) <= maxSubjectsShown && !slices.Contains(others, name):
			others = append(others, name)
		}
	}
	if len(others) > maxSubjectsShown {
		others[maxSubjectsShown] = "..."
	}
	if found == nil {
		return nil, fmt.Errorf("no grant for %q; there are grants for %q", subject, others)
	}
	found.closeGaps()
	return found, nil
}

// closeGaps joins a grant that ends at 23:59:59 to one that starts at midnight.
func (gs Grants) closeGaps() {
	for i := range gs {
		for j := range gs {
			if gap := gs[j].NotBefore.Sub(gs[i].NotAfter.Time); gap > 0 && gap <= time.Second {
				gs[i].NotAfter = gs[j].NotBefore
			}
		}
	}
}

// At returns the first grant that is valid at a time.
func (gs Grants) At(now time.Time) (_ *Grant, err error) {
	for i := range gs {
		switch g := &gs[i]; {
		case now.Before(g.NotBefore.Time):
			err = fmt.Errorf("the grant for %q is not valid until %s", g.Subject+g.SubjectPattern, g.NotBefore.Format(time.RFC3339))
		case !now.Before(g.NotAfter.Time):
			err = fmt.Errorf("the grant for %q expired on %s", g.Subject+g.SubjectPattern, g.NotAfter.Format(time.RFC3339))
		default:
			return g, nil
		}
	}
	return nil, err
}

// NextChange returns how long it is until a grant starts or ends, or limit if that is less.
func (gs Grants) NextChange(now time.Time, limit time.Duration) time.Duration {
	for i := range gs {
		for _, t := range []dateTime{gs[i].NotBefore, gs[i].NotAfter} {
			if t.After(now) {
				limit = min(limit, t.Sub(now))
			}
		}
	}
	return limit
}

// Last returns the grant after which, going on from now, none takes over. It is nil if none is valid now.
func (gs Grants) Last(now time.Time) (last *Grant) {
	for g, _ := gs.At(now); g != nil; g, _ = gs.At(g.NotAfter.Time) {
		last = g
	}
	return last
}
