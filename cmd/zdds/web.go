package main

import (
	"context"
	"fmt"
	"net"
	"os"

	"github.com/zdds-go/zdds/cmd/zdds/internal/web"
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
	config, err := c.join(s)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	address := *listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		s.note("warning: whoever reaches %v can read every topic, with no login or encryption", &address)
		name, _ := os.Hostname() // without one, the addresses still work
		config.Hosts = append(config.Hosts, name, name+".local")
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	server := web.NewServer(config)
	defer server.Close()
	fmt.Fprintf(s.stdout, "http://%v/\n", &address)
	return server.Serve(ctx, listener)
}

// join joins the domain, and returns what the page is to show.
func (c *webCommand) join(s *session) (web.Config, error) {
	config, err := s.quietConfig()
	if err != nil {
		return web.Config{}, err
	}
	domain, err := s.surveyWith(config)
	host, _, _ := net.SplitHostPort(c.Listen) // it was validated
	return web.Config{Domain: domain, HaveKeys: config.Security != nil, Hosts: []string{host}, Files: c.Source.files()}, err
}
