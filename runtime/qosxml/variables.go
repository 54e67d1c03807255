package qosxml

import (
	"os"
	"regexp"
)

// variable is Connext's $(NAME) or Fast DDS's ${NAME}.
var variable = regexp.MustCompile(`\$\(\w+\)|\$\{\w+\}`)

// The lengths in bytes of the longest value and the longest attribute, with their variables filled in.
const (
	maxText      = 1 << 20
	maxAttribute = 1 << 10
)

// expand fills in variables, from the environment or else from the files.
func (p *Profiles) expand(at place, text string, limit int) (_ string, err error) {
	length := len(text)
	text = variable.ReplaceAllStringFunc(text, func(use string) string {
		name := use[2 : len(use)-1]
		content, found := os.LookupEnv(name)
		if !found {
			content, found = p.variables[name]
		}
		length += len(content)
		if !found {
			err = at.errorf("<%s> uses %s, which is not set in the environment", at.Name, use)
		}
		if length > limit {
			return ""
		}
		return content
	})
	if length > limit {
		return "", at.errorf("<%s> has a text longer than the limit of %d bytes", at.Name, limit)
	}
	return text, err
}

// attr returns an attribute's value, or "".
func (p *Profiles) attr(at place, name string) (string, error) {
	if a := at.Attr(name); a != nil {
		return p.expand(at, a.Value, maxAttribute)
	}
	return "", nil
}
