package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/foxglove/mcap/go/mcap"

	"github.com/zdds-go/zdds/runtime/record/internal/mcapfile"
)

// The ways in which a file cannot be read.
var (
	ErrNotMCAP = mcapfile.ErrNotMCAP
	ErrDamaged = mcapfile.ErrDamaged
)

// A Recording is an MCAP file, or a folder of them. It holds no file open, and is safe for concurrent use.
type Recording struct {
	// Files are in order of their names, with 9 before 10.
	Files []File
	// Channels are in order of Name.
	Channels []*Channel
	// Start and End are when the first and the last value were received. They are zero if there is none.
	Start, End time.Time
	// Missed is what the recorder stated that it lacks, by DDS topic.
	Missed map[string]Missed

	schemas  map[[3]string]*schema
	channels map[channelKey]*Channel
}

// A File is one file of a recording.
type File struct {
	Path string
	Size int64
	// Unfinished says that the file was cut short, or is still being written. It is read up to the cut.
	Unfinished bool

	chunks   []mcapfile.Chunk
	channels map[uint16]*Channel
	// continues says that its recorder went on in it from the file before.
	continues bool
	// start and end are the first and the last log time of its values, or zero.
	start, end, samples uint64
}

// A channelKey is the same for one channel in each file of a series.
type channelKey struct {
	topic, encoding, writer string
	schema                  *schema
}

// Open reads the index of a file, or of each .mcap file in a folder, such as one of rosbag2's.
// A file that has no index is read whole.
func Open(path string) (*Recording, error) {
	paths, err := filesOf(path)
	if err != nil {
		return nil, err
	}
	r := &Recording{Missed: map[string]Missed{}, schemas: map[[3]string]*schema{}, channels: map[channelKey]*Channel{}}
	for _, path := range paths {
		if err := r.add(path, len(paths) > 1); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	slices.SortStableFunc(r.Channels, func(a, b *Channel) int { return cmp.Compare(a.Name(), b.Name()) })
	return r, nil
}

// otherFormats are rosbag2's, by extension.
var otherFormats = map[string]string{
	".db3":  "it is in rosbag2's SQLite format; make it MCAP with ros2 bag convert",
	".zstd": "it is compressed as a whole; unpack it with zstd -d",
}

func filesOf(path string) (paths []string, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	why := "the folder has no .mcap file"
	for _, entry := range entries {
		// macOS leaves files such as ._a.mcap beside those that it copies.
		if name := entry.Name(); filepath.Ext(name) == ".mcap" && name[0] != '.' {
			paths = append(paths, filepath.Join(path, name))
		}
		why = cmp.Or(otherFormats[filepath.Ext(entry.Name())], why)
	}
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s: %s", path, why)
	}
	for _, entry := range entries {
		packed := filepath.Join(path, entry.Name())
		if err == nil && strings.HasSuffix(packed, ".mcap.zstd") && entry.Name()[0] != '.' && !slices.Contains(paths, strings.TrimSuffix(packed, ".zstd")) {
			err = fmt.Errorf("%s: %s", packed, otherFormats[".zstd"])
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(len(a), len(b)) }) // so that 9 comes before 10
	return paths, err
}

func (r *Recording) add(path string, inSeries bool) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	f := File{Path: path, Size: info.Size(), Unfinished: true, channels: map[uint16]*Channel{}}
	if inSeries && f.Size < int64(len(mcap.Magic)) { // its recorder died as it made it
		r.Files = append(r.Files, f)
		return nil
	}
	index, err := mcapfile.ReadIndex(file, f.Size)
	if why := otherFormats[filepath.Ext(path)]; why != "" && errors.Is(err, ErrNotMCAP) {
		return fmt.Errorf("%w: %s", err, why)
	}
	if err != nil {
		return err
	}
	if version := cmp.Or(index.Metadata[fileMetadata]["version"], formatVersion); version != formatVersion {
		return fmt.Errorf("the file has version %.20q of zdds's format, and this release reads version %s", version, formatVersion)
	}
	f.chunks, f.Unfinished = index.Chunks, index.Unfinished
	f.continues = len(r.Files) > 0 && index.Metadata[fileMetadata][followsKey] == filepath.Base(r.Files[len(r.Files)-1].Path)
	r.addTimes(&f)
	err = errors.Join(r.addChannels(&f, index), r.addMissed(index.Metadata[missedMetadata]))
	r.Files = append(r.Files, f)
	return err
}

func timeOf(logTime uint64) time.Time { return time.Unix(0, int64(logTime)) }

func (r *Recording) addTimes(f *File) {
	for _, c := range f.chunks {
		if c.End == 0 {
			continue
		}
		if f.start == 0 || c.Start < f.start {
			f.start = c.Start
		}
		f.end = max(f.end, c.End)
		if r.Start.IsZero() || timeOf(c.Start).Before(r.Start) {
			r.Start = timeOf(c.Start)
		}
		if timeOf(c.End).After(r.End) {
			r.End = timeOf(c.End)
		}
	}
}

func (r *Recording) addChannels(f *File, index *mcapfile.Index) error {
	schemas := map[uint16]*schema{}
	index.Schemas[0] = new(mcap.Schema) // of the channels that have none
	for id, s := range index.Schemas {
		key := [3]string{s.Name, s.Encoding, string(s.Data)}
		if r.schemas[key] == nil {
			r.schemas[key] = newSchema(key[0], key[1], key[2])
		}
		schemas[id] = r.schemas[key]
	}
	for _, id := range slices.Sorted(maps.Keys(index.Channels)) {
		stored := index.Channels[id]
		key := channelKey{stored.Topic, stored.MessageEncoding, stored.Metadata[writerKey], schemas[stored.SchemaID]}
		if key.schema == nil {
			return fmt.Errorf("%w: the schema of %q is missing", ErrDamaged, stored.Topic)
		}
		if r.channels[key] == nil {
			c, err := decodeChannel(stored, key.schema)
			if err != nil {
				return err
			}
			r.channels[key], r.Channels = c, append(r.Channels, c)
		}
		f.channels[id] = r.channels[key]
		f.channels[id].Samples += index.Messages[id]
		f.samples += index.Messages[id]
	}
	return nil
}

// addMissed takes the highest counts, since each file of a series states those from its start.
func (r *Recording) addMissed(stated map[string]string) error {
	for topic, text := range stated {
		var m Missed
		if err := json.Unmarshal([]byte(text), &m); err != nil {
			return fmt.Errorf("%w: the count of missed samples: %w", ErrDamaged, err)
		}
		r.Missed[topic] = Missed{max(m.Lost, r.Missed[topic].Lost), max(m.Dropped, r.Missed[topic].Dropped)}
	}
	return nil
}
