// Package similar finds the names that a user may have meant.
package similar

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const (
	// neighbours is how many names are tried on each side of the wanted one, in each of the two orders.
	neighbours = 32
	// maxTypo is how many adjacent letters may differ, as when two are swapped.
	maxTypo = 2
	// shortest is how many letters a name needs to count as similar to a different one.
	shortest = 3
)

// Names is a set to search. A similar name mostly starts or ends as the wanted one does,
// so a search tries only those that sort near it, read forwards or backwards.
type Names struct{ forwards, backwards []entry }

type entry struct{ key, name string }

func compareKeys(a, b entry) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.name, b.name))
}

// NewNames sorts a list of names.
func NewNames(names []string) *Names {
	n := new(Names)
	for _, name := range names {
		letters := lettersOf(name)
		n.forwards = append(n.forwards, entry{letters, name})
		n.backwards = append(n.backwards, entry{reversed(letters), name})
	}
	slices.SortFunc(n.forwards, compareKeys)
	slices.SortFunc(n.backwards, compareKeys)
	return n
}

// Like returns, in order, other names that differ from one in case or punctuation, by a prefix
// such as ROS's "rt/", by a suffix, or by a typo in two letters. Of a large set it may miss some.
func (n *Names) Like(name string) []string {
	letters := lettersOf(name)
	found := append(near(n.forwards, entry{letters, name}), near(n.backwards, entry{reversed(letters), name})...)
	slices.Sort(found)
	return slices.Compact(found)
}

func near(sorted []entry, wanted entry) (found []string) {
	i, _ := slices.BinarySearchFunc(sorted, wanted, compareKeys)
	for _, e := range sorted[max(i-neighbours, 0):min(i+neighbours, len(sorted))] {
		if e.name != wanted.name && alike(e.key, wanted.key) {
			found = append(found, e.name)
		}
	}
	return found
}

func alike(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) < shortest {
		return a == b
	}
	head, tail := 0, 0
	for head < len(a) && a[head] == b[head] {
		head++
	}
	for head+tail < len(a) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return strings.Contains(b, a) || len(b)-head-tail <= maxTypo
}

func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func reversed(s string) string {
	b := []byte(s)
	slices.Reverse(b)
	return string(b)
}
