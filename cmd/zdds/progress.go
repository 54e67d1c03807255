package main

import (
	"fmt"
	"io/fs"
	"os"
)

// showProgress rewrites one line of standard error, if that is a terminal.
func (s *session) showProgress(format string, args ...any) {
	file, ok := s.stderr.(*os.File)
	if !ok {
		return
	}
	if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return
	}
	s.notes.Lock()
	defer s.notes.Unlock()
	s.eraseProgress()
	s.progress, _ = fmt.Fprintf(s.stderr, format, args...)
}

// eraseProgress is called with the lock of the notes held.
func (s *session) eraseProgress() {
	if s.progress > 0 {
		fmt.Fprintf(s.stderr, "\r%*s\r", s.progress, "")
		s.progress = 0
	}
}
