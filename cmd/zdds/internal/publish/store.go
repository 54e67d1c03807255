package publish

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/zdds-go/zdds/runtime/store"
)

// A TemporaryStore lets a writer be transient or persistent for one run.
type TemporaryStore struct {
	*store.Store
	folder string
}

// OpenTemporaryStore returns an empty store in a new folder.
func OpenTemporaryStore() (*TemporaryStore, error) {
	folder, err := os.MkdirTemp("", "zdds-")
	if err != nil {
		return nil, err
	}
	opened, err := store.Open(filepath.Join(folder, "store"))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return &TemporaryStore{opened, folder}, nil
}

// Close also removes the folder.
func (t *TemporaryStore) Close() error { return cmp.Or(t.Store.Close(), os.RemoveAll(t.folder)) }
