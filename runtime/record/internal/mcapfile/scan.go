package mcapfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/foxglove/mcap/go/mcap"
)

// A scanner indexes a file by reading all of it.
type scanner struct {
	*Index
	loader loader
	buffer buffer
	// run gathers the records that are in no chunk.
	run Chunk
}

func (x *Index) scan() error {
	s := &scanner{Index: x}
	at := int64(len(mcap.Magic))
	rest := io.NewSectionReader(x.file, 0, x.size)
	if _, err := rest.Seek(at, io.SeekStart); err != nil {
		return err
	}
	headers := bufio.NewReader(rest)
	for {
		header, err := headers.Peek(recordHeaderSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err != nil {
			return s.endAt(at, errShort)
		}
		op, claimed, left := mcap.OpCode(header[0]), le.Uint64(header[1:]), x.size-at
		length := recordHeaderSize + int64(min(claimed, uint64(left)))
		switch {
		case op == mcap.OpDataEnd || op == mcap.OpFooter:
			return s.endRun()
		case op == mcap.OpReserved:
			return s.endAt(at, mcap.ErrInvalidZeroOpcode)
		case length > left && op == mcap.OpChunk && x.Unfinished:
			return errors.Join(s.endRun(), s.add(Chunk{offset: at, length: left, cut: true}))
		case length > left:
			return s.endAt(at, errShort)
		}
		if err := s.record(op, at, length); err != nil {
			return s.forgive(err, at+length)
		}
		at += length
		if length <= int64(headers.Buffered()) {
			_, err = headers.Discard(int(length))
		} else {
			_, err = rest.Seek(at, io.SeekStart)
			headers.Reset(rest)
		}
		if err != nil {
			return err
		}
	}
}

func (s *scanner) record(op mcap.OpCode, at, length int64) error {
	if op == mcap.OpChunk || op == mcap.OpAttachment || s.run.length >= chunkSize {
		if err := s.endRun(); err != nil {
			return err
		}
	}
	switch {
	case op == mcap.OpChunk:
		return s.add(Chunk{offset: at, length: length})
	case op == mcap.OpAttachment:
	case s.run.length == 0:
		s.run = Chunk{offset: at, length: length}
	default:
		s.run.length += length
	}
	return nil
}

func (s *scanner) endRun() error {
	run := s.run
	s.run = Chunk{}
	if run.length == 0 {
		return nil
	}
	return s.add(run)
}

// add reads a chunk, and lists it if it has entries.
func (s *scanner) add(c Chunk) error {
	var times span
	counts := map[uint16]uint64{}
	err := s.loader.visit(s.file, &c, &s.buffer, func(e *Entry) error {
		counts[e.ChannelID] += 0
		if e.Event == 0 {
			counts[e.ChannelID]++
			times.add(span{1, e.LogTime, e.LogTime})
		}
		return nil
	}, s.define)
	if err != nil || len(counts) == 0 {
		return err
	}
	for id, n := range counts {
		s.Messages[id] += n
	}
	c.Start, c.End, c.Channels = times.start, times.end, slices.Collect(maps.Keys(counts))
	s.Chunks = append(s.Chunks, c)
	return nil
}

// endAt ends the scan where the records stop making sense. That is no damage in a file that was cut.
func (s *scanner) endAt(at int64, cause error) error {
	if err := s.endRun(); err != nil {
		return s.forgive(err, at)
	}
	if s.Unfinished && errors.Is(cause, errShort) {
		return nil
	}
	return s.forgive(damagedAt(at, cause), at)
}

// forgive passes over damage that only zeros follow, which is how a power cut can leave a file.
func (s *scanner) forgive(err error, next int64) error {
	if !s.Unfinished || !errors.Is(err, ErrDamaged) {
		return err
	}
	block := make([]byte, 64<<10)
	for ; next < s.size; next += int64(len(block)) {
		n, _ := s.file.ReadAt(block, next)
		if len(bytes.TrimLeft(block[:n], "\x00")) != 0 {
			return err
		}
	}
	return nil
}
