package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/foxglove/mcap/go/mcap"

	"github.com/zdds-go/zdds/runtime/record/internal/mcapfile"
)

// An output is a recording's file, or its series of files. The recorder's lock guards it.
type output struct {
	config *Config
	file   *mcapfile.Writer
	// files counts them, and closedBytes measures those before the present one.
	files       int
	closedBytes int64
	// began is the log time of the file's first entry, or zero.
	began uint64
	// rotateErr is why there is no next file. Any later error only follows from it.
	rotateErr error

	samples, ends uint64
	topics        map[string]bool
	missed        map[string]Missed
}

// An outputChannel is a channel that each file is given when it first needs it.
type outputChannel struct {
	topic   string // as DDS has it
	channel mcap.Channel
	schema  mcap.Schema
	isROS   bool
	// id is its number in the file that is the output's nth.
	id  uint16
	nth int
}

func (c *Config) rotates() bool { return c.MaxSize > 0 || c.MaxDuration > 0 }

func (o *output) create() error {
	if !o.config.rotates() {
		return o.open()
	}
	if err := os.Mkdir(o.config.Path, 0o777); err != nil {
		return err
	}
	if err := o.open(); err != nil {
		return errors.Join(err, os.Remove(o.config.Path))
	}
	return nil
}

// nameOf returns that of a series' nth file, from 0.
func (o *output) nameOf(n int) string {
	return fmt.Sprintf("%s_%d.mcap", strings.TrimSuffix(filepath.Base(o.config.Path), ".mcap"), n)
}

func (o *output) open() error {
	path := o.config.Path
	if o.config.rotates() {
		path = filepath.Join(path, o.nameOf(o.files))
	}
	file, err := mcapfile.Create(path, rosProfile, mcap.CompressionFormat(o.config.Compression))
	if err != nil {
		return err
	}
	about := map[string]string{"version": formatVersion}
	if o.files > 0 {
		about[followsKey] = o.nameOf(o.files - 1)
		o.closedBytes += o.file.Size()
	}
	o.file, o.files, o.began = file, o.files+1, 0
	err = file.AddMetadata(&mcap.Metadata{Name: fileMetadata, Metadata: about})
	if err != nil || len(o.missed) == 0 {
		return err
	}
	return o.stateMissed(o.missed)
}

func (o *output) rotate() error {
	if o.rotateErr == nil {
		o.rotateErr = o.file.Close()
	}
	if o.rotateErr == nil {
		o.rotateErr = o.open()
	}
	return o.rotateErr
}

// full reports whether an entry belongs in the next file.
func (o *output) full(e *mcapfile.Entry) bool {
	c := o.config
	return o.began != 0 && (c.MaxSize > 0 && o.file.Size()+int64(len(e.Data)) > c.MaxSize ||
		c.MaxDuration > 0 && time.Duration(e.LogTime-o.began) >= c.MaxDuration)
}

// declare sees to it that the present file has a channel.
func (o *output) declare(c *outputChannel) error {
	if c.nth == o.files {
		return nil
	}
	own := c.channel
	err := o.file.AddChannel(&own, c.schema)
	if errors.Is(err, mcapfile.ErrTooManyChannels) && o.config.rotates() {
		if err := o.rotate(); err != nil {
			return err
		}
		return o.declare(c)
	}
	if err == nil && !c.isROS {
		err = o.file.DropProfile()
	}
	if err == nil {
		c.id, c.nth, o.topics[c.topic] = own.ID, o.files, true
	}
	return err
}

func (o *output) add(c *outputChannel, e *mcapfile.Entry) error {
	if o.full(e) {
		if err := o.rotate(); err != nil {
			return err
		}
	}
	if err := o.declare(c); err != nil {
		return err
	}
	if o.began == 0 {
		o.began = e.LogTime
	}
	if e.Event == 0 {
		o.samples++
	} else if e.Event != eventGone {
		o.ends++
	}
	e.ChannelID = c.id
	return o.file.Add(e)
}

// stateMissed writes the counts so far. A reader takes the last that it finds.
func (o *output) stateMissed(missed map[string]Missed) error {
	o.missed = missed
	stated := make(map[string]string, len(missed))
	for topic, m := range missed {
		text, err := json.Marshal(m)
		if err != nil {
			return err
		}
		stated[topic] = string(text)
	}
	return o.file.AddMetadata(&mcap.Metadata{Name: missedMetadata, Metadata: stated})
}
