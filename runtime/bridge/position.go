package bridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// A position is what a feed stores, so that the bridge's next run goes on where this one has stopped.
type position struct {
	Place place `json:",omitzero"`
	Since int64 `json:",string,omitzero"`
	// Sources keeps its order, so that each source stays on its page.
	Sources []sourceProgress
}

type sourceProgress struct {
	// Source is the site and the source's id, as they are in subjects.
	Source string
	progress
}

// A page is one message of a position. Only the first has the Place and Since, and the number of More pages.
type page struct {
	Version int
	More    int `json:",omitempty"`
	position
}

func (p *position) pages(sourcesEach int) []page {
	pages := make([]page, max((len(p.Sources)+sourcesEach-1)/sourcesEach, 1))
	for n := range pages {
		pages[n].Version = version
		pages[n].Sources = p.Sources[n*sourcesEach : min((n+1)*sourcesEach, len(p.Sources))]
	}
	pages[0].More, pages[0].Place, pages[0].Since = len(pages)-1, p.Place, p.Since
	return pages
}

// A positionStore keeps one feed's position in the state stream, on as many pages as its sources need.
// It stores the first page last. If it is cut short, some sources are ahead of the stored place, which does
// no harm: they pass over what the stream gives them again.
type positionStore struct {
	link    *link
	subject string
	// stored has the pages that the server is known to have.
	stored map[int][]byte
}

func (s *positionStore) subjectOf(page int) string {
	if page == 0 {
		return s.subject
	}
	return fmt.Sprint(s.subject, "+", page)
}

// load returns nil if there is no position.
func (s *positionStore) load(ctx context.Context) (*position, error) {
	var first page
	for n := 0; n <= first.More; n++ {
		data, err := s.link.load(ctx, s.subjectOf(n))
		if err != nil || data == nil && n == 0 {
			return nil, err
		}
		var p page
		if err := cmp.Or(json.Unmarshal(data, &p), checkVersion(p.Version)); err != nil {
			return nil, err
		}
		if n == 0 {
			first = p
		} else {
			first.Sources = append(first.Sources, p.Sources...)
		}
	}
	return &first.position, nil
}

// store sends the pages that have changed. It fails only if ctx ends.
func (s *positionStore) store(ctx context.Context, p *position) error {
	session := s.link.await(ctx)
	if session == nil {
		return ctx.Err()
	}
	pages := p.pages(session.room / progressBytes)
	before, next := s.stored, make(map[int][]byte)
	s.stored = nil
	var storing sync.WaitGroup
	for n, page := range slices.Backward(pages) {
		data, _ := json.Marshal(page) // it holds nothing that JSON cannot
		next[n] = data
		if n == 0 {
			storing.Wait()
		}
		if !bytes.Equal(data, before[n]) {
			storing.Go(func() { _ = s.link.store(ctx, s.subjectOf(n), data) }) // once ctx has ended, it sends nothing
		}
	}
	storing.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	s.stored = next
	return nil
}
