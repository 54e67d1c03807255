package main

import (
	"context"
	"io"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/xtypes"
)

type typeCommand struct {
	Topic   string    `arg:"" help:"The topic."`
	Timeout span      `default:"5s" placeholder:"TIME" help:"Give up if the topic is not found in this time (${default})."`
	Source  typeFlags `embed:"" group:"Type flags"`
}

func (*typeCommand) Help() string {
	return `zddsgen compiles the result:

    zdds type Square > square.idl
    zddsgen square.idl`
}

func (c *typeCommand) Validate() error { return c.Source.Validate() }

func (c *typeCommand) Run(ctx context.Context, s *session) error {
	domain, err := s.survey()
	if err != nil {
		return err
	}
	t, err := domain.AwaitTopic(ctx, c.Topic, false, s.limit(c.Timeout))
	if err != nil {
		return err
	}
	typ, err := c.Source.source(s).Resolve(ctx, domain, t)
	if err != nil {
		return err
	}
	model := typ.Model()
	if peer, ok := domain.LookupParticipant(typ.Source); ok && doctor.Implementation(peer).Quirks().Int8AsChar && holdsBytes(model) {
		s.note("warning: Cyclone DDS 0.10 describes int8 as char and uint8 as octet; check those members, whose bytes are the same either way")
	}
	switch name := model.Declaration().Name; {
	case name == "":
		s.note("warning: the peer offers the type's layout but not its names, so these are made up; set TypeName to %q in the QoS", typ.Name)
	case name != typ.Name && !typ.ROS:
		s.note("the topic announces the type as %q; set TypeName to that in the QoS", typ.Name)
	}
	_, err = io.WriteString(s.stdout, xtypes.FormatIDL(model))
	return err
}

func holdsBytes(t xtypes.Type) bool {
	for part := range xtypes.Reachable(t) {
		if part.Kind() == xtypes.KindChar8 || part.Kind() == xtypes.KindByte {
			return true
		}
	}
	return false
}
