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

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

type bridgeCommand struct {
	NATS string `name:"nats" required:"" env:"NATS_URL" placeholder:"URL" help:"The NATS server, or several with commas between them."`
	Site string `required:"" placeholder:"NAME" help:"This site's name, which no other bridge may have."`

	Export     []string `sep:"none" placeholder:"TOPIC" help:"Offer this to other sites. A pattern that starts with / also covers ROS services and actions."`
	ExportJSON []string `name:"export-json" sep:"none" placeholder:"TOPIC" help:"Publish this as JSON, for programs that have no DDS."`
	MaxRate    rate     `placeholder:"HZ" help:"Export at most this many samples a second of each best-effort instance."`

	Import          []string `sep:"none" placeholder:"TOPIC" help:"Take this from other sites, under its own name."`
	ImportPrefixed  []string `sep:"none" placeholder:"TOPIC" help:"Take this with the site's name as a prefix: /odom becomes /robot1/odom."`
	ImportPartition []string `name:"import-partitioned" sep:"none" placeholder:"TOPIC" help:"Take this into a partition that has the site's name."`
	ImportOwn       []string `sep:"none" placeholder:"TOPIC" help:"Take what has this site's name as a prefix: at robot1, /robot1/cmd_vel becomes /cmd_vel."`
	From            []string `sep:"none" placeholder:"SITE" help:"Import only from this site. The default is every other."`

	MaxAge   string `default:"10s" placeholder:"TIME" help:"Drop a volatile sample or a request that has waited this long (${default}), or 'off'."`
	Buffer   size   `placeholder:"SIZE" help:"Let this much wait for the link. The default is 64 MiB."`
	Replicas int    `placeholder:"N" help:"Create missing streams with so many replicas. The default is 3 in a cluster."`
	Metrics  string `placeholder:"ADDRESS" help:"Serve Prometheus metrics at http://ADDRESS/metrics."`

	Creds          string `type:"existingfile" env:"NATS_CREDS" group:"Trust flags" placeholder:"FILE" help:"Log in with this NATS credentials file."`
	TLSCA          string `name:"tls-ca" type:"existingfile" group:"Trust flags" placeholder:"FILE" help:"Trust this authority for the server, instead of the system's."`
	TLSCert        string `name:"tls-cert" type:"existingfile" and:"tls" group:"Trust flags" placeholder:"FILE" help:"Show the server this certificate."`
	TLSKey         string `name:"tls-key" type:"existingfile" and:"tls" group:"Trust flags" placeholder:"FILE" help:"The key of that certificate."`
	AllowPlaintext bool   `group:"Trust flags" help:"Bridge a secured domain to another host without TLS."`

	IDL      []string      `sep:"none" group:"Type flags" placeholder:"PATH" help:"Find here the types that writers do not give, as --export-json needs for ROS."`
	Compiler compilerFlags `embed:"" group:"Type flags"`
}

func (*bridgeCommand) Help() string {
	return `It needs a server with JetStream, as from nats-server --jetstream, and runs until it is interrupted. Each TOPIC may be a pattern, and each of those flags may be repeated.

    zdds bridge --nats tls://nats.example.com --site robot1 --export /odom --import-own /cmd_vel
    zdds bridge --nats tls://nats.example.com --site cloud --import-prefixed /odom --export '/*/cmd_vel'`
}

func (c *bridgeCommand) config() (config bridge.Config, err error) {
	config = bridge.Config{URL: c.NATS, Site: c.Site, MaxAge: -1, Buffer: int(c.Buffer), Replicas: c.Replicas, AllowPlaintext: c.AllowPlaintext}
	if c.MaxAge != "off" {
		var age span
		if err := age.UnmarshalText([]byte(c.MaxAge)); err != nil || age <= 0 {
			return config, exit.Errorf(exit.BadCall, "--max-age is %q, and not a time such as 10s, or off", c.MaxAge)
		}
		config.MaxAge = time.Duration(age)
	}
	for form, patterns := range [][]string{c.Export, c.ExportJSON} {
		for _, pattern := range patterns {
			config.Exports = append(config.Exports, bridge.Export{Pattern: pattern, JSON: form == 1, MaxRate: float64(c.MaxRate)})
		}
	}
	// The first rule that matches applies, so the plain ones come last.
	for _, flag := range []struct {
		naming   bridge.Naming
		patterns []string
	}{{bridge.OwnPrefix, c.ImportOwn}, {bridge.SitePrefix, c.ImportPrefixed}, {bridge.SitePartition, c.ImportPartition}, {bridge.SameName, c.Import}} {
		for _, pattern := range flag.patterns {
			config.Imports = append(config.Imports, bridge.Import{Pattern: pattern, From: c.From, Naming: flag.naming})
		}
	}
	if c.Creds != "" {
		if err := checkCreds(c.Creds); err != nil {
			return config, exit.Errorf(exit.BadCall, "--creds: %s is no NATS credentials file: %v", c.Creds, err)
		}
		config.NATS = append(config.NATS, nats.UserCredentials(c.Creds))
	}
	if c.TLSCA != "" {
		config.NATS = append(config.NATS, nats.RootCAs(c.TLSCA))
	}
	if c.TLSCert != "" {
		config.NATS = append(config.NATS, nats.ClientCert(c.TLSCert, c.TLSKey))
	}
	for _, path := range c.IDL {
		if _, err := os.Stat(path); err != nil {
			return config, exit.Errorf(exit.BadCall, "--idl: %v", err)
		}
	}
	if len(c.IDL)+len(c.ExportJSON) > 0 {
		config.Types = func(topic, typeName string) (*dynamic.Type, error) {
			t, err := topictype.Files{Paths: c.IDL, Options: c.Compiler.options()}.Load(topic, "", typeName)
			if err != nil {
				return nil, fmt.Errorf("%w; name its files with --idl", err)
			}
			return t.Type, nil
		}
	}
	return config, nil
}

// checkCreds finds at once what the client would find only at each attempt to log in.
func checkCreds(path string) error {
	text, err := os.ReadFile(path)
	if err == nil {
		_, err = nkeys.ParseDecoratedUserNKey(text)
	}
	return err
}

func (c *bridgeCommand) Run(ctx context.Context, s *session) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	config.DDS, err = s.config()
	if err != nil {
		return err
	}
	config.Logger = slog.New(slog.NewTextHandler(s.stderr, nil))
	config.DDS.Lease = 0 // the tool's own is for one that may be suspended
	if config.DDS.Logger != nil {
		config.DDS.Logger = config.Logger
	}
	var listener net.Listener
	if c.Metrics != "" {
		listener, err = net.Listen("tcp", c.Metrics)
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		defer listener.Close()
	}
	s.windsDown.Store(true)
	b, err := bridge.Start(config)
	switch {
	case errors.Is(err, bridge.ErrPlaintext):
		return exit.Errorf(exit.BadCall, "%v, or add --allow-plaintext", err)
	case errors.Is(err, bridge.ErrConfig):
		return exit.Errorf(exit.BadCall, "%v", err)
	case err != nil:
		return err
	}
	if listener != nil {
		registry, routes := prometheus.NewRegistry(), http.NewServeMux()
		registry.MustRegister(b)
		routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
		server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
		go func() { _ = server.Serve(listener) }() // it ends with the listener
	}
	select {
	case <-ctx.Done():
	case <-b.Done():
	}
	return b.Close()
}
