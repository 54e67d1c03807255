package check

import (
	"slices"
	"sort"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
)

// directiveName returns the name in a comment such as "//@top-level false", and the rest.
func directiveName(text string) (name, rest string) {
	end := strings.IndexFunc(text[1:]+" ", func(r rune) bool { return r > 'z' || !scan.IsLetter(byte(r)) && r != '-' && (r < '0' || r > '9') })
	return text[1 : end+1], strings.TrimSpace(text[end+1:])
}

// applyDirectives adds to s the comments such as //@key that follow any token
// from the one at first up to the one at end. Other comments stay comments.
func (c *Checker) applyDirectives(s *site, first, end int) {
	all := c.unit.Directives
	i := sort.Search(len(all), func(i int) bool { return all[i].Before > first })
	for ; i < len(all) && all[i].Before <= end; i++ {
		d := all[i]
		name, rest := directiveName(d.Text)
		t := c.findAnnotation(&syntax.Name{Parts: []string{name}})
		continues := i > 0 && all[i-1].Before == d.Before
		if t == nil || c.taken[i] || d.Detached || d.StartsLine && continues && all[i-1].Detached {
			continue
		}
		c.taken[i] = true
		if why, isProse := c.config.Prose[d.Pos]; isProse {
			c.report.Warnf(d.Pos, "//@%s is taken as only a comment: %s", name, why)
			continue
		}
		c.report.Watch(d.Pos)
		if d.StartsLine && !continues {
			c.report.Warnf(d.Pos, "//@%s applies to the declaration before it; put it on that line to make this plain", name)
		}
		unit, args := syntax.ParseArgs(directiveArgs(t, rest, d.Pos))
		c.apply(s, &applied{annotationType: t, pos: d.Pos, unit: unit}, args)
	}
}

// directiveArgs returns the tokens of a directive's arguments, in brackets.
// Connext writes one argument without them, and prose may follow.
func directiveArgs(t *annotationType, rest string, pos source.Pos) []scan.Token {
	tokens := scan.Text(rest, pos)
	if len(tokens) == 0 {
		return nil
	}
	if tokens[0].Is("(") {
		return tokens
	}
	isBoolean := slices.Contains([]string{"true", "false"}, strings.ToLower(tokens[0].Text))
	if t.required == 0 && !isBoolean && t.name != "autoid" && t.name != "try_construct" && tokens[0].Kind != scan.String {
		return nil
	}
	n := 1
	if tokens[0].Is("-") {
		n = min(2, len(tokens))
	}
	return scan.Text("("+scan.Join(tokens[:n])+")", pos)
}

// reportStrayDirectives warns of comments that look like annotations and had no effect.
func (c *Checker) reportStrayDirectives() {
	for i, d := range c.unit.Directives {
		name, _ := directiveName(d.Text)
		switch {
		case d.Text == scan.Continuation:
			c.report.Warnf(d.Pos, "this backslash makes the next line part of the comment")
		case c.taken[i] || slices.Contains(harmless, fold(name)):
		case standardByName[fold(name)] != nil:
			c.report.Warnf(d.Pos, "this is only a comment; to take effect, //@%s must directly follow its declaration, with no space before the @", name)
		case !d.StartsLine:
			if hint := c.suggestAnnotation(name); hint != "" {
				c.report.Warnf(d.Pos, "//@%s is only a comment%s", name, hint)
			}
		}
	}
}
