// Package textfile turns the bytes of a file that someone edited into text.
package textfile

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	lineEnds       = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	declaresLatin1 = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["'](?i:iso-8859-1|latin1|windows-1252|cp1252)["']`)
)

// Decode reads UTF-8, UTF-16 after a byte-order mark, or XML that declares itself Latin-1.
// Every line end becomes "\n". Bytes that are not UTF-8 are kept, since they are harmless in a comment.
func Decode(data []byte) (string, error) {
	if declaresLatin1.Match(data) {
		data, _ = charmap.Windows1252.NewDecoder().Bytes(data) // every byte is a character
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	// Old Windows editors end a file with Ctrl-Z.
	text := strings.TrimSuffix(lineEnds.Replace(string(data)), "\x1a")
	if strings.ContainsRune(text, 0) {
		return "", errors.New("it holds NUL bytes, so it is not UTF-8 text, nor UTF-16 with a byte-order mark")
	}
	return text, nil
}
