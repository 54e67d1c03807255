package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

type memberArguments struct {
	Dir  string `arg:"" help:"The keystore."`
	Name string `arg:"" help:"The participant's name."`
}

type rightsFlags struct {
	Publish   []string `placeholder:"TOPIC" help:"Let it write these topics. *, ? and [] are wildcards."`
	Subscribe []string `placeholder:"TOPIC" help:"Let it read these topics."`
	Partition []string `sep:"none" placeholder:"NAME" help:"Let it use this partition instead of the default one."`
	Domains   []int    `placeholder:"N" help:"Let it join these domains. The default is the one that other commands would join."`
}

func (f *rightsFlags) participant(s *session, name string, days uint16) (keystore.Participant, error) {
	p := keystore.Participant{
		Name: name, Publish: wirePatterns(f.Publish), Subscribe: wirePatterns(f.Subscribe),
		Partitions: f.Partition, Domains: f.Domains, ValidFor: time.Duration(days) * day,
	}
	if len(f.Publish)+len(f.Subscribe) == 0 {
		return p, exit.Errorf(exit.BadCall, "say what the participant may do, with --publish or --subscribe")
	}
	if p.Domains != nil {
		return p, nil
	}
	domain, err := s.domain()
	p.Domains = []int{domain}
	return p, err
}

// domain returns the number of the domain that the flags and the environment choose.
func (s *session) domain() (int, error) {
	// No keys are loaded: they may be the very ones that are being made.
	config, err := s.configWith(new(security.Plugin))
	if err != nil || config.Domain != 0 {
		return max(config.Domain, 0), err
	}
	text := strings.TrimSpace(os.Getenv("ZDDS_DOMAIN"))
	domain, err := strconv.Atoi(cmp.Or(text, "0"))
	if err != nil {
		return 0, fmt.Errorf("ZDDS_DOMAIN=%q is not a number", text)
	}
	return domain, nil
}

func (s *session) printFolder(dir, folder string) error {
	if _, err := fmt.Fprintln(s.stdout, folder); err != nil {
		return err
	}
	return s.noteSigners(dir)
}

type keysAddCommand struct {
	memberArguments
	rightsFlags
	Days uint16 `placeholder:"N" help:"Expire after so many days. The default is with the authority."`
}

func (*keysAddCommand) Help() string {
	return "It prints the folder, which is for --keys and security.Load."
}

func (c *keysAddCommand) Run(s *session) error {
	p, err := c.participant(s, c.Name, c.Days)
	if err != nil {
		return err
	}
	folder, err := keystore.Add(c.Dir, p)
	if err != nil {
		return err
	}
	return s.printFolder(c.Dir, folder)
}

type keysRenewCommand struct {
	memberArguments
	Days uint16 `placeholder:"N" help:"Expire after so many days. The default is as many as before."`
}

func (*keysRenewCommand) Help() string {
	return "It prints the folder. Copy its files over the participant's own, whose key stays. A zdds participant takes them up as it runs."
}

func (c *keysRenewCommand) Run(s *session) error {
	folder, err := keystore.Renew(c.Dir, c.Name, time.Duration(c.Days)*day)
	if err != nil {
		return err
	}
	authority, err := keystore.Open(c.Dir)
	if err != nil {
		return err
	}
	for _, m := range authority.Members() {
		if path.Join("/", m.Name) == path.Join("/", c.Name) {
			s.note("it is valid for %s; no certificate outlives the CA", shown.TimeLeft(m.Expiry))
		}
	}
	return s.printFolder(c.Dir, folder)
}

type keysRightsCommand struct {
	memberArguments
	rightsFlags
	Days uint16 `placeholder:"N" help:"Expire after so many days. The default is as many as before."`
}

func (*keysRightsCommand) Help() string {
	return "The flags name all of the new rights. It prints the folder, as renew does."
}

func (c *keysRightsCommand) Run(s *session) error {
	p, err := c.participant(s, c.Name, c.Days)
	if err != nil {
		return err
	}
	folder, err := keystore.SetRights(c.Dir, p)
	if err != nil {
		return err
	}
	s.note("copy this folder to its participant first, and then %s", listAdvice(c.Dir))
	s.noteUnrecorded(c.Dir, stillValid)
	return s.printFolder(c.Dir, folder)
}

const stillValid = "is still valid; if this name had one, use zdds keys revoke --certificate"

func listAdvice(dir string) string {
	return "give every participant the new " + dir + "/public/crl.pem; zdds takes it up as it runs, and other vendors when they restart"
}

type keysRevokeCommand struct {
	Dir         string `arg:"" help:"The keystore."`
	Name        string `arg:"" optional:"" help:"The participant's name."`
	Certificate string `placeholder:"FILE" help:"Revoke this cert.pem and its renewals instead. The keystore need have no record of it."`
}

func (c *keysRevokeCommand) Run(s *session) error {
	if (c.Name == "") == (c.Certificate == "") {
		return exit.Errorf(exit.BadCall, "give either a name or --certificate")
	}
	if err := c.revoke(); err != nil {
		return err
	}
	s.note("revoked; %s", listAdvice(c.Dir))
	if c.Name != "" {
		s.noteUnrecorded(c.Dir, stillValid)
	}
	return s.noteSigners(c.Dir)
}

func (c *keysRevokeCommand) revoke() error {
	if c.Name != "" {
		return keystore.Revoke(c.Dir, c.Name)
	}
	certificate, err := os.ReadFile(c.Certificate)
	if err != nil {
		return err
	}
	authority, err := keystore.Open(c.Dir)
	if err != nil {
		return err
	}
	_, err = authority.Revoke(certificate)
	return err
}

// wirePatterns gives ROS names and patterns, which start with a slash, the form that they have in DDS.
func wirePatterns(patterns []string) (onWire []string) {
	for _, pattern := range patterns {
		onWire = append(onWire, rosnames.Pattern(pattern))
	}
	return onWire
}
