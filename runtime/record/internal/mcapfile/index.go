package mcapfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/foxglove/mcap/go/mcap"
)

// The ways in which a file cannot be read.
var (
	ErrNotMCAP = errors.New("not an MCAP file")
	ErrDamaged = errors.New("the file is damaged")
)

// An Index says what a file holds, and where.
type Index struct {
	Schemas  map[uint16]*mcap.Schema
	Channels map[uint16]*mcap.Channel
	// Messages counts those of each channel.
	Messages map[uint16]uint64
	// Metadata has the last record of each name.
	Metadata map[string]map[string]string
	// Chunks are in the order of the file.
	Chunks []Chunk
	// Unfinished says that the file was never closed, or has lost its end.
	Unfinished bool

	file io.ReaderAt
	size int64
}

// ReadIndex reads a file's summary. If that is missing or damaged, it reads the whole file.
func ReadIndex(file io.ReaderAt, size int64) (*Index, error) {
	x := newIndex(file, size)
	magic := int64(len(mcap.Magic))
	if start, err := x.read(0, magic); err != nil || !bytes.Equal(start, mcap.Magic) {
		return nil, ErrNotMCAP
	}
	end, err := x.read(size-magic, magic)
	finished := err == nil && size >= 2*magic+footerSize && bytes.Equal(end, mcap.Magic)
	if finished && x.readSummary() == nil {
		return x, nil
	}
	x = newIndex(file, size)
	x.Unfinished = !finished
	return x, x.scan()
}

func newIndex(file io.ReaderAt, size int64) *Index {
	return &Index{
		Schemas: map[uint16]*mcap.Schema{}, Channels: map[uint16]*mcap.Channel{}, Messages: map[uint16]uint64{},
		Metadata: map[string]map[string]string{}, file: file, size: size,
	}
}

func (x *Index) holds(offset, length int64) bool {
	return offset >= 0 && length > 0 && offset <= x.size && length <= x.size-offset
}

func (x *Index) read(offset, length int64) ([]byte, error) {
	if !x.holds(offset, length) {
		return nil, errShort
	}
	if length > maxRecordSize {
		return nil, errTooLarge
	}
	b := make([]byte, length)
	_, err := x.file.ReadAt(b, offset)
	return b, err
}

var errNoSummary = errors.New("the summary is missing, partial or damaged")

func (x *Index) readSummary() error {
	end := x.size - int64(len(mcap.Magic))
	footer, err := x.read(end-footerSize, footerSize)
	if err != nil {
		return err
	}
	start, crc := int64(le.Uint64(footer[recordHeaderSize:])), le.Uint32(footer[footerSize-4:])
	if start == 0 || start > end-footerSize {
		return errNoSummary
	}
	summary, err := x.read(start, end-start)
	if err != nil || crc != 0 && crc != crc32.ChecksumIEEE(summary[:len(summary)-4]) {
		return errNoSummary
	}
	var statistics *mcap.Statistics
	metadata := map[string]*mcap.MetadataIndex{}
	err = eachRecord(summary, func(op mcap.OpCode, body []byte) (err error) {
		switch op {
		case mcap.OpStatistics:
			statistics, err = parse(mcap.ParseStatistics, body)
		case mcap.OpChunkIndex:
			err = x.addChunkIndex(body)
		case mcap.OpMetadataIndex:
			var m *mcap.MetadataIndex
			m, err = parse(mcap.ParseMetadataIndex, body)
			if err == nil {
				metadata[m.Name] = m
			}
		default:
			err = x.define(op, body)
		}
		return err
	})
	if err != nil || statistics == nil || len(x.Chunks) == 0 || len(x.Chunks) != int(statistics.ChunkCount) ||
		len(x.Channels) != int(statistics.ChannelCount) || len(x.Schemas) != int(statistics.SchemaCount) {
		return errNoSummary
	}
	x.Messages = statistics.ChannelMessageCounts
	slices.SortFunc(x.Chunks, func(a, b Chunk) int { return cmp.Compare(a.offset, b.offset) })
	for _, m := range metadata {
		record, err := x.read(int64(m.Offset), int64(m.Length))
		if err != nil || eachRecord(record, x.define) != nil {
			return errNoSummary
		}
	}
	return nil
}

func (x *Index) addChunkIndex(body []byte) error {
	c, err := parse(mcap.ParseChunkIndex, body)
	if err != nil || !x.holds(int64(c.ChunkStartOffset), int64(c.ChunkLength)) {
		return errNoSummary
	}
	x.Chunks = append(x.Chunks, Chunk{
		Start: c.MessageStartTime, End: c.MessageEndTime, Channels: slices.Collect(maps.Keys(c.MessageIndexOffsets)),
		offset: int64(c.ChunkStartOffset), length: int64(c.ChunkLength),
	})
	return nil
}

// define takes note of a schema, a channel or metadata, and ignores any other record.
func (x *Index) define(op mcap.OpCode, body []byte) error {
	switch op {
	case mcap.OpSchema:
		s, err := parse(mcap.ParseSchema, body)
		if err != nil {
			return fmt.Errorf("a schema: %w", err)
		}
		x.Schemas[s.ID] = s
	case mcap.OpChannel:
		c, err := parse(mcap.ParseChannel, body)
		if err != nil {
			return fmt.Errorf("a channel: %w", err)
		}
		x.Channels[c.ID] = c
	case mcap.OpMetadata:
		m, err := parse(mcap.ParseMetadata, body)
		if err != nil {
			return fmt.Errorf("metadata: %w", err)
		}
		x.Metadata[m.Name] = m.Metadata
	}
	return nil
}
