package keystore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	publicMode  fs.FileMode = 0o644
	privateMode fs.FileMode = 0o600
)

// exists counts a dangling link too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// writeFile replaces a file at one stroke, since a running participant may be reading it.
// It leaves one that is right already, and so SROS 2's links.
func writeFile(path string, contents []byte, mode fs.FileMode) error {
	if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, contents) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary := path + "." + randomName()
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(contents)
	err = errors.Join(err, f.Sync(), f.Close())
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}

// lock keeps two programs from each writing a record or a list that lacks the other's entry.
func lock(path string) (unlock func(), err error) {
	deadline := time.Now().Add(lockTimeout)
	for {
		err := os.Mkdir(path, 0o700)
		switch {
		case err == nil:
			return func() { _ = os.Remove(path) }, nil // the next lock reports one that stays
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("not a keystore: %s: %w", filepath.Dir(path), fs.ErrNotExist)
		case !errors.Is(err, fs.ErrExist):
			return nil, err
		case time.Now().After(deadline):
			return nil, fmt.Errorf("another program is changing the keystore; if none is, remove %s", path)
		}
		time.Sleep(lockRetry)
	}
}
