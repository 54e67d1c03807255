// Package store keeps the histories of transient and persistent writers in a file, so that
// they outlive the program. Give a [Store] to a participant as dds.Config.Store.
//
// A history belongs to a topic and the partitions that its writer is created with. A write returns once its
// sample is on disk, and only then do readers get it. Writes that wait at the same time share a commit.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bberrors "go.etcd.io/bbolt/errors"
)

// Why a store cannot be used. In each case the file is left as it was.
var (
	// ErrLocked reports a file that is open elsewhere, or a history that another writer has.
	ErrLocked = errors.New("in use")
	// ErrDamaged reports a file that is not a store, or no longer a whole one.
	ErrDamaged = errors.New("damaged, or not a zdds store")
	// ErrNewer reports a file in the format of a later release.
	ErrNewer = errors.New("written by a later release of zdds")
	// ErrType reports a history that the writer's type cannot take over.
	ErrType = errors.New("the stored type does not fit")
	// ErrClosed reports the use of a store after Close.
	ErrClosed = errors.New("closed")
)

// lockWait is how long Open waits for a process that has the file, and may just be exiting.
const lockWait = time.Second

// Store is an open file of histories. Several participants may share it.
type Store struct {
	path string
	db   *bbolt.DB

	// committing is held for each transaction that writes.
	committing sync.Mutex

	mu sync.Mutex
	// gathering is the batch that new updates join, or nil.
	gathering *batch
	inUse     map[historyID]bool
}

// Open opens the store at path. If there is none, it makes one, and any folders, for this user alone.
// It reads the whole file to check it.
func Open(path string) (*Store, error) {
	s := &Store{path: path, inUse: map[historyID]bool{}}
	if err := s.open(); err != nil {
		return nil, s.fail(err)
	}
	return s, nil
}

func (s *Store) open() error {
	info, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(s.path), 0o700)
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > 0:
		err = verify(s.path)
	}
	if err != nil {
		return err
	}
	s.db, err = bbolt.Open(s.path, 0o600, &bbolt.Options{Timeout: lockWait, FreelistType: bbolt.FreelistMapType, NoStatistics: true})
	if err != nil {
		return err
	}
	if err := errors.Join(create(s.db), syncFolder(filepath.Dir(s.path))); err != nil {
		return errors.Join(err, s.db.Close())
	}
	return nil
}

// syncFolder puts the name of a new file on disk. Windows has no call for that.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Close closes the file. Close its participants first, since their writes fail from then on.
func (s *Store) Close() error { return s.fail(s.db.Close()) }

// fail says which store an error, which may be nil, is about.
func (s *Store) fail(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, bberrors.ErrTimeout):
		err = fmt.Errorf("%w by another program, or opened twice", ErrLocked)
	case errors.Is(err, bberrors.ErrDatabaseNotOpen):
		err = ErrClosed
	}
	return fmt.Errorf("store %s: %w", s.path, err)
}
