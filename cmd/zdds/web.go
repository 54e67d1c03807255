package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/cmd/zdds/internal/web"
	"github.com/zdds-go/zdds/runtime/dds"
)

type webCommand struct {
	Listen string    `default:"127.0.0.1:8740" placeholder:"ADDRESS" help:"Serve the page here (${default}). Port 0 picks a free one."`
	Source fileFlags `embed:"" group:"Type flags, for the types that peers do not offer"`
}

func (*webCommand) Help() string {
	return `It prints the URL of a page with the graph of programs and topics, what zdds doctor finds wrong with them, and each topic's type, QoS and live values. It reads a topic only while a page shows its values or its rate, and it cannot write.

The page has no login. To see a robot's from elsewhere, run this on the robot, and forward the port: ssh -L 8740:localhost:8740 ROBOT`
}

func (c *webCommand) Validate() error {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		return fmt.Errorf("--listen is %q, and not a host and a port, such as 127.0.0.1:8740", c.Listen)
	}
	return c.Source.Validate()
}

func (c *webCommand) Run(ctx context.Context, s *session) error {
	domain, err := c.join(s)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	config := c.config(s, domain)
	address := *listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		s.note("warning: whoever reaches %v can read every topic, with no login or encryption", &address)
		name, _ := os.Hostname() // without one, the addresses still work
		config.Hosts = append(config.Hosts, name, name+".local")
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	page := web.NewServer(config)
	defer page.Close()
	server := &http.Server{Handler: page, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve reports the end
	fmt.Fprintf(s.stdout, "http://%v/\n", &address)
	err = server.Serve(listener)
	if errors.Is(err, http.ErrServerClosed) {
		return nil // Ctrl-C is the only end
	}
	return err
}

func (c *webCommand) join(s *session) (*survey, error) {
	config, err := s.config()
	if err != nil {
		return nil, err
	}
	if config.Logger != nil {
		config.Logger = slog.New(slog.DiscardHandler) // the page says it all
	}
	p, err := s.joinWith(config)
	if err != nil {
		return nil, err
	}
	return newSurvey(p)
}

func (c *webCommand) config(s *session, domain *survey) web.Config {
	host, _, _ := net.SplitHostPort(c.Listen) // it was validated
	return web.Config{
		Participant: domain.Participant, HaveKeys: s.plugin != nil, Hosts: []string{host},
		WriterPolicies: func(w *dds.Publication) string { return offered(w.QoS).detail() },
		ReaderPolicies: func(r *dds.Subscription) string { return requested(r.QoS).detail() },
		Graph:          domain.rosGraph,
		TypeOf: func(ctx context.Context, of doctor.Topic) (*topictype.Type, error) {
			t := &topic{of.Name, of.Writers, of.Readers}
			typ, err := (&typeFlags{fileFlags: fileFlags{Compiler: c.Source.Compiler}}).resolve(ctx, s, domain, t)
			if err != nil && len(c.Source.IDL) > 0 {
				return (&typeFlags{fileFlags: c.Source}).resolve(ctx, s, domain, t)
			}
			return typ, err
		},
	}
}
