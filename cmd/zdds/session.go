package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/cmd/zdds/internal/publish"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/cmd/zdds/internal/waiting"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/security"
)

// lease is short, since a tool that is killed or suspended holds writers up for that long.
const lease = 3 * time.Second

// A session is one run of the tool: its streams, and the participant that it closes at the end.
type session struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	network        dds.Network // nil for the system's
	flags          networkFlags
	name           string
	mismatches     follow.Mismatches

	// windsDown is set by a command that has work to finish after Ctrl-C.
	windsDown atomic.Bool

	notes       sync.Mutex
	progress    int // the width of the line that shows it, or zero
	participant atomic.Pointer[dds.Participant]
	store       atomic.Pointer[publish.TemporaryStore]
}

// config takes its security from --keys, or else from SROS 2's variables.
func (s *session) config() (dds.Config, error) {
	var keys dds.Security
	if s.flags.Keys != "" {
		plugin, err := security.Load(s.flags.Keys)
		if err != nil {
			return dds.Config{}, err
		}
		keys = plugin
	}
	return s.configWith(keys)
}

func (s *session) configWith(keys dds.Security) (dds.Config, error) {
	f := &s.flags
	config := dds.Config{
		Name: s.name, Network: s.network, Lease: lease, Security: keys,
		DomainTag: f.DomainTag, Peers: f.Peers, Interfaces: f.Interface, Discovery: f.Discovery,
	}
	if t := s.store.Load(); t != nil {
		config.Store = t.Store
	}
	if f.Domain != nil {
		if *f.Domain < 0 || *f.Domain > maxDomain {
			return config, exit.Errorf(exit.BadCall, "--domain is %d; domains run from 0 to %d", *f.Domain, maxDomain)
		}
		config.Domain = cmp.Or(*f.Domain, dds.DomainZero)
	}
	if os.Getenv("ZDDS_LOG") == "" {
		config.Logger = slog.New(warnings{session: s})
	}
	return ros2.Configure(config)
}

const maxDomain = 232

func (s *session) join() (*dds.Participant, error) {
	config, err := s.config()
	if err != nil {
		return nil, err
	}
	return s.joinWith(config)
}

func (s *session) joinWith(config dds.Config) (*dds.Participant, error) {
	p, err := dds.NewParticipant(config)
	s.participant.Store(p)
	return p, err
}

// finish leaves the domain, and returns the command's error or else the participant's.
func (s *session) finish(err error) error {
	if p := s.participant.Load(); p != nil {
		err = cmp.Or(err, p.Close())
	}
	if t := s.store.Load(); t != nil {
		err = cmp.Or(err, t.Close())
	}
	return err
}

// note tells the user something, on standard error.
func (s *session) note(format string, args ...any) {
	s.notes.Lock()
	defer s.notes.Unlock()
	s.eraseProgress()
	fmt.Fprintln(s.stderr, "zdds:", shown.Escape(fmt.Sprintf(format, args...)))
}

// limit returns how long to wait, for a --timeout.
func (s *session) limit(timeout span) waiting.Limit {
	return waiting.Limit{Time: time.Duration(timeout), Note: s.note}
}

// survey joins the domain, and follows what is in it.
func (s *session) survey() (*survey.Survey, error) {
	config, err := s.config()
	if err != nil {
		return nil, err
	}
	return s.surveyWith(config)
}

func (s *session) surveyWith(config dds.Config) (*survey.Survey, error) {
	p, err := s.joinWith(config)
	if err != nil {
		return nil, err
	}
	return survey.New(p)
}

// quietConfig is config for a command that shows the problems itself, so that the log need not.
func (s *session) quietConfig() (dds.Config, error) {
	config, err := s.config()
	if config.Logger != nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	return config, err
}
