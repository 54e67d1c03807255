package main

import (
	"os"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

type keysCommand struct {
	Init       keysInitCommand       `cmd:"" help:"Make an authority, whose governance encrypts everything."`
	Add        keysAddCommand        `cmd:"" help:"Make a participant's folder, with the rights that it names and no others."`
	List       keysListCommand       `cmd:"" help:"List the participants, and when each expires."`
	Renew      keysRenewCommand      `cmd:"" help:"Give a participant a new certificate with the same rights."`
	Rights     keysRightsCommand     `cmd:"" help:"Replace a participant's rights, and revoke its earlier certificates."`
	Revoke     keysRevokeCommand     `cmd:"" help:"Revoke every certificate of a participant."`
	Governance keysGovernanceCommand `cmd:"" help:"Sign a new governance document for every participant."`
	Upgrade    keysUpgradeCommand    `cmd:"" help:"Give permissions their own CA, so that no participant's key can sign them."`
}

func (*keysCommand) Help() string {
	return `The keystore is an SROS 2 keystore, and Cyclone DDS and Fast DDS accept its files. Participants' private keys are readable only by their owner, and are never overwritten.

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
		options.Governance, err = os.ReadFile(c.Governance)
		if err != nil {
			return err
		}
	}
	if err := keystore.Create(c.Dir, options); err != nil {
		return err
	}
	s.note("made an authority; now add participants: zdds keys add %s NAME --publish TOPIC --subscribe TOPIC", c.Dir)
	return nil
}

type keysListCommand struct {
	Dir string `arg:"" help:"The keystore."`
}

func (c *keysListCommand) Run(s *session) error {
	authority, err := keystore.Open(c.Dir)
	if err != nil {
		return err
	}
	rows := [][]string{{"NAME", "EXPIRES", "STATE"}}
	for _, m := range authority.Members() {
		state := "valid for " + shown.TimeLeft(m.Expiry)
		if m.Revoked {
			state = "revoked"
		} else if time.Now().After(m.Expiry) {
			state = "expired"
		}
		rows = append(rows, []string{m.Name, m.Expiry.UTC().Format(time.RFC3339), state})
	}
	out := new(page)
	out.table(rows)
	if err := out.print(s.stdout); err != nil {
		return err
	}
	s.noteUnrecorded(c.Dir, "is not listed")
	return s.noteSigners(c.Dir)
}

type keysGovernanceCommand struct {
	Dir  string `arg:"" help:"The keystore."`
	File string `arg:"" help:"The governance XML."`
}

func (c *keysGovernanceCommand) Run(s *session) error {
	xml, err := os.ReadFile(c.File)
	if err != nil {
		return err
	}
	if err := keystore.SetGovernance(c.Dir, xml); err != nil {
		return err
	}
	s.note("signed; give every participant the new %s/enclaves/governance.p7s, and restart them together", c.Dir)
	return s.noteSigners(c.Dir)
}

type keysUpgradeCommand struct {
	Dir string `arg:"" help:"The keystore."`
}

func (*keysUpgradeCommand) Help() string {
	return "It prints the participants that need the new files from their folders. Those with the old files cannot talk to those with the new."
}

func (c *keysUpgradeCommand) Run(s *session) error {
	names, err := keystore.Upgrade(c.Dir)
	if err != nil {
		return err
	}
	out := new(page)
	for _, name := range names {
		out.line("%s", name)
	}
	defer s.noteUnrecorded(c.Dir, "needs new files too; put it back, and run zdds keys renew")
	if len(names) == 0 {
		s.note("the keystore has two CAs, and no participant in its record needs new files")
		return nil
	}
	s.note("upgraded; these participants need the new files from their folders in %s/enclaves, all at the same time", c.Dir)
	return out.print(s.stdout)
}

// noteUnrecorded says what a command has left undone in a keystore that is older than its record.
func (s *session) noteUnrecorded(dir, consequence string) {
	if authority, err := keystore.Open(dir); err == nil && authority.Incomplete() {
		s.note("any folder that was moved away before this keystore kept a record %s", consequence)
	}
}

// noteSigners warns of participants whose keys are as good as the CA's to other vendors.
func (s *session) noteSigners(dir string) error {
	authority, err := keystore.Open(dir)
	if err != nil {
		return err
	}
	var names []string
	for _, m := range authority.Members() {
		if m.CanSign {
			names = append(names, m.Name)
		}
	}
	if len(names) > 0 {
		s.note("Cyclone DDS and Fast DDS accept permissions signed with the keys of %s; to end that, run zdds keys upgrade %s and give every participant new files",
			strings.Join(names, ", "), dir)
	}
	return nil
}
