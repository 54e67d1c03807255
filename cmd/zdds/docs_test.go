package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	// A command of the manual starts a line of a code block, and ends where the shell takes over.
	documentedCommand = regexp.MustCompile(`(?m)^(?:    |\$ )?zdds ((?:'[^'\n]*'|"[^"\n]*"|[^#<>|&\n])*)`)
	documentedWord    = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	codeLines         = regexp.MustCompile("(?ms)^```(?:sh|text)\n.*?^```$|^    zdds [^\n]*")
)

func TestCommandsInTheManualParse(t *testing.T) {
	checked := 0
	for _, page := range append(must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		text := strings.NewReplacer("\r\n", "\n", "\\\r\n", " ", "\\\n", " ").Replace(string(must(os.ReadFile(page))))
		code := strings.Join(codeLines.FindAllString(text, -1), "\n")
		for _, command := range documentedCommand.FindAllStringSubmatch(code, -1) {
			checked++
			args := documentedWord.FindAllString(command[1], -1)
			for i, word := range args {
				args[i] = strings.Trim(word, `'"`)
			}
			// With --help, the parser checks the names of the command and its flags, and runs nothing.
			var out strings.Builder
			if _, status := parse(append(args, "--help"), &session{stdout: &out, stderr: &out}); status != 0 {
				t.Errorf("%s: zdds %s: %s", filepath.Base(page), command[1], out.String())
			}
		}
	}
	if checked == 0 {
		t.Error("found no command in the manual")
	}
}
