package mcapfile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"slices"

	"github.com/foxglove/mcap/go/mcap"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// ErrTooManyChannels says that the file has used up MCAP's 16-bit ids.
var ErrTooManyChannels = errors.New("an MCAP file holds at most 65,535 channels")

// A Writer writes one file. After an error it writes no more, so what the file holds stays readable.
type Writer struct {
	file *os.File
	size uint64 // of what has been written to it
	err  error

	// records encodes into out, which is on its way to the file.
	records *mcap.Writer
	out     bytes.Buffer

	compression mcap.CompressionFormat
	compressor  mcap.ResettableWriteCloser
	compressed  bytes.Buffer

	chunk   []byte
	span    span
	touched []*channel // those with an entry in the chunk

	profile  string
	schemas  []*mcap.Schema
	schemaOf map[[3]string]uint16
	channels []*channel
	whole    span
	// chunkIndexes holds encoded records, which are far smaller than the library's.
	chunkIndexes []byte
	metadata     []*mcap.MetadataIndex
}

type channel struct {
	*mcap.Channel
	index    mcap.MessageIndex
	messages uint64
	touched  bool
}

// A span covers the log times of some messages.
type span struct{ messages, start, end uint64 }

func (s *span) add(other span) {
	switch {
	case other.messages == 0:
	case s.messages == 0:
		*s = other
	default:
		*s = span{s.messages + other.messages, min(s.start, other.start), max(s.end, other.end)}
	}
}

func newCompressor(format mcap.CompressionFormat) (mcap.ResettableWriteCloser, error) {
	switch format {
	case mcap.CompressionNone:
		return nil, nil
	case mcap.CompressionZSTD:
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	case mcap.CompressionLZ4:
		return lz4.NewWriter(nil), nil
	}
	return nil, fmt.Errorf("%q is no compression of MCAP's; they are zstd and lz4", format)
}

// Create makes a file, which must not exist.
func Create(path, profile string, compression mcap.CompressionFormat) (_ *Writer, err error) {
	w := &Writer{compression: compression, profile: profile, schemaOf: map[[3]string]uint16{}}
	w.compressor, err = newCompressor(compression)
	if err != nil {
		return nil, err
	}
	w.records, err = mcap.NewWriter(&w.out, &mcap.WriterOptions{OverrideLibrary: true})
	if err != nil {
		return nil, err
	}
	w.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	w.check(w.records.WriteHeader(&mcap.Header{Profile: profile, Library: library}))
	if w.send() != nil {
		return nil, errors.Join(w.err, w.file.Close(), os.Remove(path))
	}
	return w, nil
}

const library = "zdds"

// DropProfile takes back the profile in the header, for a file that turns out not to keep to it.
func (w *Writer) DropProfile() error {
	if w.profile == "" || w.send() != nil {
		return w.err
	}
	// The header must keep its length.
	w.check(w.records.WriteHeader(&mcap.Header{Library: fmt.Sprintf("%-*s", len(library)+len(w.profile), library)}))
	w.patch(uint64(len(mcap.Magic)), w.out.Bytes())
	w.out.Reset()
	w.profile = ""
	return w.err
}

func (w *Writer) check(err error) {
	if w.err == nil {
		w.err = err
	}
}

// send writes what waits in out, and then more.
func (w *Writer) send(more ...[]byte) error {
	w.put(w.out.Bytes())
	w.out.Reset()
	for _, b := range more {
		w.put(b)
	}
	return w.err
}

func (w *Writer) put(b []byte) {
	if w.err == nil && len(b) > 0 {
		n, err := w.file.Write(b)
		w.size, w.err = w.size+uint64(n), err
	}
}

// patch replaces bytes that are in the file.
func (w *Writer) patch(offset uint64, b []byte) {
	if w.err == nil {
		_, w.err = w.file.WriteAt(b, int64(offset))
	}
}

func (w *Writer) offset() uint64 { return w.size + uint64(w.out.Len()) }

// Size returns the bytes in the file, and those that wait for it, uncompressed.
func (w *Writer) Size() int64 { return int64(w.offset()) + int64(len(w.chunk)) }

// AddChannel gives c its ids.
func (w *Writer) AddChannel(c *mcap.Channel, schema mcap.Schema) error {
	if len(w.channels) == math.MaxUint16 {
		return ErrTooManyChannels
	}
	key := [3]string{schema.Name, schema.Encoding, string(schema.Data)}
	if w.schemaOf[key] == 0 && schema.Name != "" {
		w.schemas = append(w.schemas, &schema)
		schema.ID = uint16(len(w.schemas))
		w.schemaOf[key] = schema.ID
		w.check(w.records.WriteSchema(&schema))
	}
	c.ID, c.SchemaID = uint16(len(w.channels)+1), w.schemaOf[key]
	w.channels = append(w.channels, &channel{Channel: c, index: mcap.MessageIndex{ChannelID: c.ID}})
	w.check(w.records.WriteChannel(c))
	return w.err
}

// AddMetadata adds a record of names and values.
func (w *Writer) AddMetadata(m *mcap.Metadata) error {
	at := w.offset()
	w.check(w.records.WriteMetadata(m))
	w.metadata = append(w.metadata, &mcap.MetadataIndex{Offset: at, Length: w.offset() - at, Name: m.Name})
	return w.send()
}

// Add adds an entry to the chunk, and writes the chunk if it is full. It keeps no reference to e.
func (w *Writer) Add(e *Entry) error {
	c := w.channels[e.ChannelID-1]
	if !c.touched {
		c.touched, w.touched = true, append(w.touched, c)
	}
	if e.Hash != [16]byte{} {
		w.chunk = append(appendRecordHeader(w.chunk, opKeyHash, len(e.Hash)), e.Hash[:]...)
	}
	if e.Event == 0 {
		c.index.Add(e.LogTime, uint64(len(w.chunk)))
		c.messages++
		w.span.add(span{1, e.LogTime, e.LogTime})
	}
	w.chunk = e.appendHeader(w.chunk)
	if len(w.chunk)+len(e.Data) >= chunkSize {
		return w.writeChunk(e.Data) // so a large payload is never copied
	}
	w.chunk = append(w.chunk, e.Data...)
	return w.err
}

// Flush hands all that was added to the operating system.
func (w *Writer) Flush() error {
	if len(w.chunk) == 0 {
		return w.send()
	}
	return w.writeChunk(nil)
}

// writeChunk writes the chunk, which ends with tail, and its indexes.
func (w *Writer) writeChunk(tail []byte) error {
	head := w.chunk
	index := mcap.ChunkIndex{
		MessageStartTime: w.span.start, MessageEndTime: w.span.end, ChunkStartOffset: w.offset(),
		Compression: w.compression, UncompressedSize: uint64(len(head) + len(tail)), MessageIndexOffsets: map[uint16]uint64{},
	}
	// The checksum is worked out while the chunk is written. Until it is filled in it is zero, which means none.
	crc := make(chan uint32, 1)
	go func(head, tail []byte) { crc <- crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, tail) }(head, tail)
	if w.compressor != nil {
		head, tail = w.compress(head, tail), nil
	}
	index.CompressedSize = uint64(len(head) + len(tail))

	b := appendRecordHeader(w.out.AvailableBuffer(), mcap.OpChunk, chunkHeaderSize+len(w.compression)+len(head)+len(tail))
	b = le.AppendUint64(le.AppendUint64(b, w.span.start), w.span.end)
	b = le.AppendUint32(le.AppendUint64(b, index.UncompressedSize), 0)
	b = append(le.AppendUint32(b, uint32(len(w.compression))), w.compression...)
	w.out.Write(le.AppendUint64(b, index.CompressedSize))
	w.check(w.send(head, tail))
	w.patch(index.ChunkStartOffset+chunkCRCAt, le.AppendUint32(nil, <-crc))
	if w.err != nil {
		w.chunk = w.chunk[:0]
		return w.err
	}
	index.ChunkLength = w.size - index.ChunkStartOffset

	// A channel with only events gets an empty index, which tells a reader not to skip the chunk.
	for _, c := range w.touched {
		index.MessageIndexOffsets[c.ID] = w.offset()
		w.check(w.records.WriteMessageIndex(&c.index))
		c.index.Reset()
		c.touched = false
	}
	index.MessageIndexLength = uint64(w.out.Len())
	err := w.send()

	w.check(w.records.WriteChunkIndex(&index))
	w.chunkIndexes = append(w.chunkIndexes, w.out.Bytes()...)
	w.out.Reset()
	w.records.Statistics.ChunkCount++
	w.whole.add(w.span)
	w.chunk, w.touched, w.span = w.chunk[:0], w.touched[:0], span{}
	return err
}

func (w *Writer) compress(parts ...[]byte) []byte {
	w.compressed.Reset()
	w.compressor.Reset(&w.compressed)
	for _, part := range parts {
		_, err := w.compressor.Write(part)
		w.check(err)
	}
	w.check(w.compressor.Close())
	return w.compressed.Bytes()
}

// Close writes the summary, with which readers need not scan the file.
func (w *Writer) Close() error {
	w.check(w.Flush())
	w.check(w.records.WriteDataEnd(&mcap.DataEnd{}))
	w.check(w.send())
	footer := mcap.Footer{SummaryStart: w.offset()}
	groups := w.encodeSummary()
	footer.SummaryOffsetStart = w.offset()
	for _, group := range groups {
		w.check(w.records.WriteSummaryOffset(&group))
	}
	w.check(w.records.WriteFooter(&footer))
	summary := w.out.Bytes()
	le.PutUint32(summary[len(summary)-4:], crc32.ChecksumIEEE(summary[:len(summary)-4]))
	w.check(w.send(mcap.Magic))
	w.check(w.file.Close())
	return w.err
}

func (w *Writer) encodeSummary() (groups []mcap.SummaryOffset) {
	start := w.offset()
	endGroup := func(op mcap.OpCode) {
		groups = append(groups, mcap.SummaryOffset{GroupOpcode: op, GroupStart: start, GroupLength: w.offset() - start})
		start = w.offset()
	}
	for _, s := range w.schemas {
		w.check(w.records.WriteSchema(s))
	}
	endGroup(mcap.OpSchema)
	statistics := w.records.Statistics
	for _, c := range w.channels {
		w.check(w.records.WriteChannel(c.Channel))
		statistics.ChannelMessageCounts[c.ID] = c.messages
	}
	endGroup(mcap.OpChannel)
	statistics.MessageCount, statistics.MessageStartTime, statistics.MessageEndTime = w.whole.messages, w.whole.start, w.whole.end
	w.check(w.records.WriteStatistics(statistics))
	endGroup(mcap.OpStatistics)
	w.out.Write(w.chunkIndexes)
	endGroup(mcap.OpChunkIndex)
	for _, m := range w.metadata {
		w.check(w.records.WriteMetadataIndex(m))
	}
	endGroup(mcap.OpMetadataIndex)
	return slices.DeleteFunc(groups, func(g mcap.SummaryOffset) bool { return g.GroupLength == 0 })
}
