package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/security/keystore"
)

type keysCommand struct {
	Init   keysInitCommand   `cmd:"" help:"Make an authority, whose governance encrypts everything."`
	Add    keysAddCommand    `cmd:"" help:"Make a participant's folder, with the rights that it names and no others."`
	Revoke keysRevokeCommand `cmd:"" help:"Revoke a participant's certificate."`
}

func (*keysCommand) Help() string {
	return `The keystore has the layout of SROS 2, and Cyclone DDS and Fast DDS accept its files. Private keys are readable only by their owner, and are never overwritten.

    zdds keys init keys
    zdds keys add keys arm --publish /joint_states --subscribe /cmd_vel
    zdds keys add keys viewer --subscribe '*'
    zdds echo /joint_states --keys keys/enclaves/viewer`
}

const day = 24 * time.Hour

type keysInitCommand struct {
	Dir        string `arg:"" help:"The keystore to make."`
	RSA        bool   `help:"Use RSA-2048 keys instead of P-256."`
	Days       uint16 `placeholder:"N" help:"Expire after so many days. The default is ten years."`
	Governance string `placeholder:"FILE" help:"Sign this governance XML instead."`
}

func (c *keysInitCommand) Run(s *session) (err error) {
	options := keystore.Options{RSA: c.RSA, ValidFor: time.Duration(c.Days) * day}
	if c.Governance != "" {
		if options.Governance, err = os.ReadFile(c.Governance); err != nil {
			return err
		}
	}
	if err := keystore.Create(c.Dir, options); err != nil {
		return err
	}
	s.note("made an authority; now add participants: zdds keys add %s NAME --publish TOPIC --subscribe TOPIC", c.Dir)
	return nil
}

type keysAddCommand struct {
	Dir       string   `arg:"" help:"The keystore."`
	Name      string   `arg:"" help:"The participant's name."`
	Publish   []string `placeholder:"TOPIC" help:"Let it write these topics. *, ? and [] are wildcards."`
	Subscribe []string `placeholder:"TOPIC" help:"Let it read these topics."`
	Partition []string `sep:"none" placeholder:"NAME" help:"Let it use this partition instead of the default one."`
	Domains   []int    `placeholder:"N" help:"Let it join these domains. The default is the one that other commands would join."`
	Days      uint16   `placeholder:"N" help:"Expire after so many days. The default is with the authority."`
}

func (*keysAddCommand) Help() string {
	return "It prints the folder, which is for --keys and security.Load."
}

func (c *keysAddCommand) Run(s *session) error {
	if len(c.Publish)+len(c.Subscribe) == 0 {
		return badCall{errors.New("say what the participant may do, with --publish or --subscribe")}
	}
	if c.Domains == nil {
		domain, err := s.domain()
		if err != nil {
			return err
		}
		c.Domains = []int{domain}
	}
	folder, err := keystore.Add(c.Dir, keystore.Participant{
		Name: c.Name, Publish: wirePatterns(c.Publish), Subscribe: wirePatterns(c.Subscribe),
		Partitions: c.Partition, Domains: c.Domains, ValidFor: time.Duration(c.Days) * day,
	})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(s.stdout, folder)
	return err
}

// domain returns the number of the domain that the flags and the environment choose.
func (s *session) domain() (int, error) {
	s.flags.Keys = "" // they may be the very ones that are being made
	config, err := s.config()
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

type keysRevokeCommand struct {
	Dir  string `arg:"" help:"The keystore."`
	Name string `arg:"" help:"The participant's name."`
}

func (c *keysRevokeCommand) Run(s *session) error {
	if err := keystore.Revoke(c.Dir, c.Name); err != nil {
		return err
	}
	s.note("revoked; copy the new crl.pem of each participant's folder to its host, and restart it")
	return nil
}
