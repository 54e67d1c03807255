package main

import (
	"context"
	"io"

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
	for _, caveat := range typ.Caveats(domain) {
		s.note("%s", caveat)
	}
	_, err = io.WriteString(s.stdout, xtypes.FormatIDL(typ.Model()))
	return err
}
