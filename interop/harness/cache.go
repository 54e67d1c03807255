//go:build interop

package harness

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// cached returns a folder that build has filled, in this or an earlier run, from the same recipe and files.
func cached(t T, recipe string, files []string, build func(dir string)) string {
	t.Helper()
	hash := sha256.New()
	hash.Write([]byte(recipe))
	for _, file := range files {
		text, err := os.ReadFile(file)
		check(t, err)
		fmt.Fprintf(hash, "%s %q", filepath.Base(file), text)
	}
	cache, err := os.UserCacheDir()
	check(t, err)
	dir := filepath.Join(cache, "zdds-interop", fmt.Sprintf("%.12x", hash.Sum(nil)))
	defer lock(t, dir)()
	if _, err := os.Stat(dir); err != nil {
		partial := dir + ".partial"
		check(t, os.RemoveAll(partial))
		check(t, os.Mkdir(partial, 0o755))
		build(partial)
		check(t, os.Rename(partial, dir))
	}
	return dir
}

// lock keeps other processes from building the same path.
func lock(t T, path string) (unlock func()) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path + ".lock")
	check(t, err)
	check(t, unix.Flock(int(file.Fd()), unix.LOCK_EX))
	return func() { file.Close() }
}

type result struct {
	sync.Mutex
	value string
}

var results sync.Map // of *result

// once computes a value once a process. After a failure the next caller tries again, and fails its own test.
func once(key string, compute func() string) string {
	entry, _ := results.LoadOrStore(key, new(result))
	r := entry.(*result)
	r.Lock()
	defer r.Unlock()
	if r.value == "" {
		r.value = compute()
	}
	return r.value
}
