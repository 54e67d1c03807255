package testkit

import (
	"strings"
	"sync"
)

// Log collects text from any goroutine.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

// Write adds to the text.
func (l *Log) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(b)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
