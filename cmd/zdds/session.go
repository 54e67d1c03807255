package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/store"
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
	// otherTypes is set if there is a reader for each kind of writer, so that mismatches are to be expected.
	otherTypes atomic.Pointer[follow.TypeTest]
	plugin     *security.Plugin // nil without security

	// windsDown is set by a command that has work to finish after Ctrl-C.
	windsDown atomic.Bool

	notes       sync.Mutex
	progress    int // the width of the line that shows it, or zero
	participant atomic.Pointer[dds.Participant]
	store       atomic.Pointer[temporaryStore]
}

// A temporaryStore lets a writer be transient or persistent for one run.
type temporaryStore struct {
	*store.Store
	folder string
}

// openTemporaryStore comes before joining the domain.
func (s *session) openTemporaryStore() error {
	folder, err := os.MkdirTemp("", "zdds-")
	if err != nil {
		return err
	}
	opened, err := store.Open(filepath.Join(folder, "store"))
	if err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	s.store.Store(&temporaryStore{opened, folder})
	return nil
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
	config, err := s.configWith(keys)
	s.plugin, _ = config.Security.(*security.Plugin)
	return config, err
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
			return config, badCall{fmt.Errorf("--domain is %d; domains run from 0 to %d", *f.Domain, maxDomain)}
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
		err = cmp.Or(err, t.Close(), os.RemoveAll(t.folder))
	}
	return err
}

// note tells the user something, on standard error.
func (s *session) note(format string, args ...any) {
	s.notes.Lock()
	defer s.notes.Unlock()
	s.eraseProgress()
	fmt.Fprintln(s.stderr, "zdds:", escape(fmt.Sprintf(format, args...)))
}

// await calls wait until it succeeds or limit, if there is one, has passed. The error of
// a wait that runs out says what is missing, and the user hears of it early.
func (s *session) await(ctx context.Context, limit time.Duration, wait func(context.Context) error) error {
	const patience = 2 * time.Second
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	if limit == 0 || limit > 3*patience {
		early, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err := wait(early)
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		s.note("still waiting: %s", reason(err))
	}
	err := wait(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return timeout{fmt.Errorf("gave up after %v: %s", limit, reason(err))}
	}
	return err
}

// findTopic joins the domain, and waits for a topic for as long as limit, or for ever if that is zero.
func (s *session) findTopic(ctx context.Context, name string, needWriter bool, limit time.Duration) (domain *survey, t *topic, err error) {
	if domain, err = s.survey(); err != nil {
		return nil, nil, err
	}
	err = s.await(ctx, limit, func(ctx context.Context) (err error) {
		t, err = domain.awaitTopic(ctx, name, needWriter)
		return err
	})
	return domain, t, err
}
