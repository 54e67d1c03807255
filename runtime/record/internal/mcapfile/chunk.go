package mcapfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/foxglove/mcap/go/mcap"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

const (
	// chunkHeaderSize leaves out the name of the compression.
	chunkHeaderSize = 8 + 8 + 8 + 4 + 4 + 8
	chunkCRCAt      = recordHeaderSize + 8 + 8 + 8
	// maxWindow bounds what a zstd frame can have its decoder allocate. Level 19 needs 8 MiB.
	maxWindow = 32 << 20
)

// A Chunk is a part of a file that is read at once: a chunk record, or a run of messages outside any.
type Chunk struct {
	// Start and End are the earliest and latest log times of its messages. Both are zero if it has none.
	Start, End uint64
	// Channels, unless it is empty, lists those that have entries in it.
	Channels []uint16

	offset, length int64
	// cut says that the file ends within it.
	cut bool
}

// A buffer holds the entries of one chunk, and is reused for the next.
type buffer struct {
	entries []Entry

	stored, expanded []byte
}

// A loader reads chunks. Its zero value is ready.
type loader struct {
	zstd *zstd.Decoder
	lz4  *lz4.Reader
}

// load fills b with a chunk's entries, in order of log time.
func (l *loader) load(from io.ReaderAt, c *Chunk, b *buffer) error {
	b.entries = b.entries[:0]
	keep := func(e *Entry) error {
		b.entries = append(b.entries, *e)
		return nil
	}
	if err := l.visit(from, c, b, keep, func(mcap.OpCode, []byte) error { return nil }); err != nil {
		return err
	}
	byTime := func(a, b Entry) int { return cmp.Compare(a.LogTime, b.LogTime) }
	if !slices.IsSortedFunc(b.entries, byTime) {
		slices.SortStableFunc(b.entries, byTime)
	}
	return nil
}

// visit is eachEntry for a chunk, whose length has been checked against the file's.
func (l *loader) visit(from io.ReaderAt, c *Chunk, b *buffer, visit func(*Entry) error, other func(mcap.OpCode, []byte) error) error {
	if c.length > maxRecordSize {
		return damagedAt(c.offset, errTooLarge)
	}
	b.stored = slices.Grow(b.stored[:0], int(c.length))[:c.length]
	if _, err := from.ReadAt(b.stored, c.offset); err != nil {
		return err
	}
	records, err := b.stored, error(nil)
	if mcap.OpCode(records[0]) == mcap.OpChunk {
		records, err = l.open(b, c.cut)
	}
	if err == nil {
		err = eachEntry(records, visit, other)
	}
	if err == nil || c.cut && errors.Is(err, errShort) {
		return nil
	}
	return damagedAt(c.offset, err)
}

var errTooLarge = errors.New("a record is larger than 1 GiB")

func damagedAt(offset int64, cause error) error {
	return fmt.Errorf("%w at byte %d: %w", ErrDamaged, offset, cause)
}

// open returns the records of the chunk that b has stored, or if it is cut, what is left of them.
func (l *loader) open(b *buffer, cut bool) (records []byte, err error) {
	const nameAt = recordHeaderSize + chunkHeaderSize - 8
	if len(b.stored) < nameAt+8 || uint64(le.Uint32(b.stored[nameAt-4:])) > uint64(len(b.stored)-nameAt-8) {
		return nil, errShort
	}
	size, crc := le.Uint64(b.stored[chunkCRCAt-8:]), le.Uint32(b.stored[chunkCRCAt:])
	nameEnd := nameAt + int(le.Uint32(b.stored[nameAt-4:]))
	records = b.stored[nameEnd+8:]
	records = records[:min(le.Uint64(b.stored[nameEnd:]), uint64(len(records)))]
	if size > maxRecordSize {
		return nil, errTooLarge
	}
	if format := mcap.CompressionFormat(b.stored[nameAt:nameEnd]); format != mcap.CompressionNone {
		err = l.expand(b, format, records, int64(size))
		records = b.expanded
	}
	switch {
	case cut:
		return records, nil
	case err != nil:
		return nil, err
	case uint64(len(records)) != size:
		return nil, fmt.Errorf("a chunk has %d bytes, and claims %d", len(records), size)
	case crc != 0 && crc != crc32.ChecksumIEEE(records):
		return nil, errors.New("a chunk's checksum is wrong")
	}
	return records, nil
}

// expand decompresses into b, which grows with what comes out and not by the size that is claimed.
func (l *loader) expand(b *buffer, format mcap.CompressionFormat, compressed []byte, size int64) (err error) {
	b.expanded = b.expanded[:0]
	if l.zstd == nil {
		l.lz4 = lz4.NewReader(nil)
		l.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderMaxMemory(maxWindow))
		if err != nil {
			return err
		}
	}
	var decoder io.Reader
	switch format {
	case mcap.CompressionZSTD:
		decoder, err = l.zstd, l.zstd.Reset(bytes.NewReader(compressed))
	case mcap.CompressionLZ4:
		l.lz4.Reset(bytes.NewReader(compressed))
		decoder = l.lz4
	default:
		err = fmt.Errorf("a chunk has the unknown compression %.20q", format)
	}
	if err != nil {
		return err
	}
	out := bytes.NewBuffer(b.expanded)
	_, err = out.ReadFrom(io.LimitReader(decoder, size+1))
	b.expanded = out.Bytes()
	return err
}
