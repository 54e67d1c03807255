package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/cmd/zdds/internal/samples"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// echoFile prints a topic of a recording, with no network.
func (c *echoCommand) echoFile(ctx context.Context, s *session) error {
	r, err := s.openRecording(c.File)
	if err != nil {
		return err
	}
	values, err := c.recordedValues(r)
	if err != nil {
		return err
	}
	filters := map[*record.Channel]func(cdr.Message) (bool, error){}
	for channel, v := range values {
		filters[channel], err = dds.CompileFilter(qos.Where(c.Where), v)
		if err != nil {
			return fmt.Errorf("--where, for %q: %w", channel.Name(), err)
		}
	}
	out := bufio.NewWriterSize(s.stdout, 64<<10)
	var decoder record.Decoder
	var line []byte
	var printed, undecoded uint64
	var firstFault error
	for sample, err := range r.Samples(record.Selection{Topics: []string{c.Topic}}) {
		if err != nil || ctx.Err() != nil {
			return cmp.Or(out.Flush(), err, ctx.Err())
		}
		v, isValue := values[sample.Channel], sample.Kind == dds.KindWrite
		if v == nil || !isValue && (!c.Info || !sample.Channel.Keyed) {
			continue
		}
		wanted := true
		err = decoder.Decode(sample, v)
		if err == nil && isValue {
			wanted, err = filters[sample.Channel](v)
		}
		if err == nil && !wanted {
			continue
		}
		if err == nil {
			line, err = c.appendRecorded(line[:0], v, sample)
		}
		if err != nil {
			undecoded, firstFault = undecoded+1, cmp.Or(firstFault, err)
			continue
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
		if isValue {
			printed++
		}
		if isValue && printed == c.Count {
			break
		}
	}
	if undecoded > 0 {
		firstFault = fmt.Errorf("%s could not be decoded: %w", counted(undecoded, "sample"), firstFault)
	}
	return cmp.Or(out.Flush(), firstFault)
}

func (c *echoCommand) appendRecorded(line []byte, v *dynamic.Value, sample *record.Sample) (_ []byte, err error) {
	line, err = v.AppendJSON(line)
	if err != nil {
		return line, err
	}
	line = escapeJSON(line)
	if c.Info {
		info := sample.Info()
		info.Instance, err = cdr.KeyHash(v)
		line = samples.AppendInfo(line, &info)
	}
	return append(line, '\n'), err
}

// recordedValues returns a value to decode into for each channel that is wanted.
func (c *echoCommand) recordedValues(r *record.Recording) (map[*record.Channel]*dynamic.Value, error) {
	channels, err := r.Select(c.Topic)
	if err != nil {
		return nil, err
	}
	values, loaded := map[*record.Channel]*dynamic.Value{}, map[string]*topictype.Type{}
	files := c.Source.files()
	for _, channel := range channels {
		if c.Partition != nil && !qos.SharePartition(channel.QoS.Partitions, c.Partition) {
			continue
		}
		typ, schemaErr := channel.Type()
		if schemaErr == nil && !c.Source.fromFiles() {
			values[channel] = typ.New()
			continue
		}
		if loaded[channel.TypeName] == nil {
			loaded[channel.TypeName], err = files.Load(channel.Topic, c.Source.TypeName, channel.TypeName)
		}
		if errors.As(err, new(*topictype.ChoiceError)) && !c.Source.fromFiles() {
			return nil, fmt.Errorf("%q has the type %q; give its definition with --idl, since %w", channel.Name(), shownType(channel.TypeName), schemaErr)
		}
		if err != nil {
			return nil, c.Source.advise(err)
		}
		values[channel] = loaded[channel.TypeName].New()
	}
	return values, nil
}
