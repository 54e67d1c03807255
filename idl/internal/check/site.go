package check

import (
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// site is the annotations and comments of one element.
type site struct {
	annotations []*applied
	comments    []string // as written
}

// take returns the standard annotation with the given name, or nil.
func (s *site) take(name string) *applied {
	for _, a := range s.annotations {
		if a.name == name && a.declared == nil {
			a.used = true
			return a
		}
	}
	return nil
}

func (s *site) takeAll(name string) []*applied {
	var all []*applied
	for _, a := range s.annotations {
		if a.name == name && a.declared == nil {
			a.used = true
			all = append(all, a)
		}
	}
	return all
}

func (c *Checker) newSite(annotations []*syntax.Annotation) *site {
	s := &site{}
	c.annotate(s, annotations)
	return s
}

// statementSite returns the site of the tokens from start up to end, without its directives.
func (c *Checker) statementSite(annotations []*syntax.Annotation, start, end syntax.Index) *site {
	s := c.newSite(annotations)
	tokens := c.unit.Tokens[start.Offset:end.Offset]
	// Comments may stand among the annotations and after them.
	for i := 0; i < len(tokens) && !tokens[i].Is("{") && (i == 0 || len(annotations) > 0); i++ {
		s.addComment(tokens[i].Doc)
	}
	s.addComment(tokens[len(tokens)-1].Remark)
	return s
}

func (s *site) addComment(raw string) {
	if raw != "" {
		s.comments = append(s.comments, raw)
	}
}

func (c *Checker) definitionSite(d *syntax.Definition) *site {
	s := c.statementSite(d.Annotations, d.Pos, d.EndPos)
	c.applyDirectives(s, d.EndPos.Offset-2, d.EndPos.Offset)
	return s
}

// typeSite moves out of s what is meant for a type that is declared inside a typedef or member.
func (c *Checker) typeSite(t *syntax.Constructed, s *site) *site {
	if _, isMention := mention(t); isMention {
		return nil
	}
	own := &site{}
	s.annotations = slices.DeleteFunc(s.annotations, func(a *applied) bool {
		switch a.name {
		case "extensibility", "final", "appendable", "mutable", "autoid", "nested", "top_level", "topic", "bit_bound", "data_representation":
			own.annotations = append(own.annotations, a)
			return true
		}
		return false
	})
	return own
}

// notes returns what is left of a site once the element has taken the
// annotations that apply to it, and warns of those that do not.
func (c *Checker) notes(s *site, element string) xtypes.Notes {
	var notes xtypes.Notes
	docs := s.docs()
	for _, a := range s.takeAll("verbatim") {
		v := xtypes.Verbatim{Text: c.text(a, 0, ""), Language: c.text(a, 1, "*"), Placement: c.placement(a)}
		notes.Verbatim = append(notes.Verbatim, v)
		if text := strings.TrimSpace(v.Text); strings.EqualFold(v.Language, "comment") && text != "" {
			docs = append(docs, strings.ToValidUTF8(text, "\ufffd"))
		}
	}
	notes.Doc = strings.Join(docs, "\n")
	for _, a := range s.annotations {
		switch {
		case a.declared != nil:
			notes.Annotations = append(notes.Annotations, c.userAnnotation(a))
		case !a.used:
			c.report.Warnf(a.pos, "@%s does not apply to %s and is ignored", a.name, element)
		}
	}
	return notes
}

func (s *site) docs() []string {
	var docs []string
	for _, raw := range s.comments {
		if text := scan.CommentText(raw); text != "" {
			docs = append(docs, text)
		}
	}
	return docs
}
