package security

import (
	"errors"
	"path/filepath"
	"time"
)

// Plugin is a value for dds.Config.Security. Any number of participants may share one.
type Plugin struct {
	store  *store
	aes128 bool
}

var errNotLoaded = errors.New("security: the plugin did not come from a successful Load or New")

// Load reads a folder in the layout of an SROS 2 enclave. An error names the file and the cause.
func Load(dir string) (*Plugin, error) {
	dir, err := filepath.Abs(dir) // the program may change its folder before the next reload
	if err != nil {
		return nil, err
	}
	p := &Plugin{store: &store{dir: folder(dir)}}
	if err := p.Reload(); err != nil {
		return nil, err
	}
	return p, nil
}

// New is like Load, for files that are already in memory.
func New(files Files) (*Plugin, error) {
	p := &Plugin{store: new(store)}
	if err := p.Update(files); err != nil {
		return nil, err
	}
	return p, nil
}

// Update replaces the plugin's files. Its running participants take them up in the background:
// they drop the peers that are now revoked, and show their new certificate and permissions to
// the others. New governance applies only to participants that are made afterwards.
//
// If the files would fail New, it returns that error and the old ones stay, except that a sound
// revocation list is always obeyed, even one that revokes the plugin's own certificate.
// A certificate that has been revoked stays so for the plugin's life.
func (p *Plugin) Update(files Files) error {
	if p == nil || p.store == nil {
		return errNotLoaded
	}
	return p.store.update(files)
}

// Reload is Update with what the folder of Load holds now. Running participants do this by
// themselves within a few seconds of a change, and log an error instead of returning it.
func (p *Plugin) Reload() error {
	if p == nil || p.store == nil || p.store.dir == "" {
		return errors.New("security: only a plugin from a successful Load has a folder; use Update")
	}
	return p.store.reload()
}

// WithAES128 returns a plugin that sends with 128-bit keys instead of 256-bit ones.
// Either accepts both, and the two share their files.
func (p *Plugin) WithAES128() *Plugin { return &Plugin{store: p.store, aes128: true} }

// Expiry says when one of a participant's files stops being valid.
type Expiry struct {
	// File is its path, or its name if it came from memory.
	File string
	Time time.Time
}

// Expiring lists the files that need renewing: those in the last quarter of their life,
// or the last 30 days if that is less. Running participants also log them.
func (p *Plugin) Expiring() (list []Expiry) {
	if p == nil || p.store == nil {
		return nil
	}
	credentials, _ := p.store.Latest()
	for _, l := range credentials.Lifetimes {
		if !time.Now().Before(l.WarnFrom) {
			list = append(list, Expiry{l.File, l.End})
		}
	}
	return list
}
