package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// maxFileSize is the size in bytes of the largest file that is read.
const maxFileSize = 32 << 20

// Store reads files, each once however its path is spelt.
type Store struct {
	fsys  fs.FS // nil is the operating system
	files map[string]*File
}

// NewStore returns a store of the files in fsys, or the operating system's if that is nil.
func NewStore(fsys fs.FS) *Store { return &Store{fsys: fsys, files: map[string]*File{}} }

func slashed(path string) string { return filepath.ToSlash(filepath.Clean(path)) }

// Stat describes the file or folder at path.
func (s *Store) Stat(path string) (fs.FileInfo, error) {
	if s.fsys == nil {
		return os.Stat(path)
	}
	return fs.Stat(s.fsys, slashed(path))
}

// IsFile reports whether there is a regular file at path.
func (s *Store) IsFile(path string) bool {
	info, err := s.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// ReadDir lists a folder, sorted by name.
func (s *Store) ReadDir(dir string) ([]fs.DirEntry, error) {
	if s.fsys == nil {
		return os.ReadDir(dir)
	}
	return fs.ReadDir(s.fsys, slashed(dir))
}

// Real returns the one spelling of path, with no symbolic link, and whether it could resolve links.
func (s *Store) Real(path string) (string, bool) {
	path = s.Abs(path)
	if s.fsys == nil {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target, true
		}
	}
	return path, false
}

// Abs returns path with the names of all the folders above it.
func (s *Store) Abs(path string) string {
	if abs, err := filepath.Abs(path); err == nil && s.fsys == nil {
		return abs
	}
	return filepath.Clean(path)
}

// Open returns the file at path. from is the place that asks for it, if any.
func (s *Store) Open(path string, from Pos) (*File, error) {
	key, _ := s.Real(path)
	if f := s.files[key]; f != nil {
		return f, nil
	}
	data, err := s.read(path)
	if err != nil {
		return nil, Cause(err)
	}
	f, err := Decode(path, data)
	if err != nil {
		return nil, err
	}
	f.IncludedAt = from
	s.files[key] = f
	return f, nil
}

func (s *Store) read(path string) ([]byte, error) {
	info, err := s.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)
	case s.fsys == nil:
		return os.ReadFile(path)
	}
	return fs.ReadFile(s.fsys, slashed(path))
}

// Cause returns err without the path that a message names anyway.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
