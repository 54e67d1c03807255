package main

import (
	"fmt"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/qosxml"
)

// profileFlags take the QoS from an XML profile instead of from the other endpoints.
type profileFlags struct {
	Files []string `name:"qos" sep:"none" placeholder:"FILE" help:"Take the QoS from this file of XML profiles."`
	Name  string   `name:"profile" placeholder:"NAME" help:"Use this profile, such as Library::Profile. The default is the files' default."`
}

// A profile gives the QoS of a writer or of a reader. It is nil if the flags name none.
type profile[Q any] func(topic string) (Q, []qosxml.Ignored, error)

// loadProfile finds what is wrong with the files before the topic is found, which may be never.
// side is [qosxml.Profiles.Writer] or [qosxml.Profiles.Reader].
func loadProfile[Q any](f profileFlags, topic string, side func(*qosxml.Profiles, string, string) (Q, []qosxml.Ignored, error)) (profile[Q], error) {
	if f.Files == nil && f.Name == "" {
		return nil, nil
	}
	profiles, err := qosxml.Load(f.Files...)
	if err != nil {
		return nil, fmt.Errorf("--qos: %w", err)
	}
	switch _, _, err := side(profiles, f.Name, topic); {
	case err != nil && f.Files == nil:
		return nil, exit.Errorf(exit.BadCall, "--profile needs --qos, since %q is not built in", f.Name)
	case err != nil:
		return nil, fmt.Errorf("--profile: %w", err)
	}
	return func(topic string) (Q, []qosxml.Ignored, error) { return side(profiles, f.Name, topic) }, nil
}

// of returns the QoS for a topic, or nil if there is no profile. It warns of what is not honoured.
func (p profile[Q]) of(s *session, topic string) (*Q, error) {
	if p == nil {
		return nil, nil
	}
	q, ignored, err := p(topic)
	for _, setting := range ignored {
		s.note("warning: %v", setting)
	}
	return &q, err
}

// needsStore reports whether a profile, which may be nil, makes a topic transient or persistent.
func needsStore(p profile[qos.Writer], topic string) bool {
	if p == nil {
		return false
	}
	q, _, err := p(topic)
	return err == nil && q.Durability >= qos.Transient
}
