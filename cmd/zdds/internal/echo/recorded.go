package echo

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Recorded prints a topic of a recording, with no network.
func Recorded(ctx context.Context, r *record.Recording, topic string, o *Options, w io.Writer) error {
	values, err := o.recordedValues(r, topic)
	if err != nil {
		return err
	}
	filters := map[*record.Channel]func(cdr.Message) (bool, error){}
	for channel, v := range values {
		filters[channel], err = dds.CompileFilter(qos.Where(o.Where), v)
		if err != nil {
			return fmt.Errorf("--where, for %q: %w", channel.Name(), err)
		}
	}
	out := bufio.NewWriterSize(w, 64<<10)
	var decoder record.Decoder
	var line []byte
	var printed, undecoded uint64
	var firstFault error
	for sample, err := range r.Samples(record.Selection{Topics: []string{topic}}) {
		if err != nil || ctx.Err() != nil {
			return cmp.Or(out.Flush(), err, ctx.Err())
		}
		v, isValue := values[sample.Channel], sample.Kind == dds.KindWrite
		if v == nil || !isValue && (!o.Info || !sample.Channel.Keyed) {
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
		info := sample.Info()
		if err == nil {
			line, err = o.appendLine(line[:0], v, &info)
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
		if isValue && printed == o.Count {
			break
		}
	}
	if undecoded > 0 {
		firstFault = fmt.Errorf("%s could not be decoded: %w", shown.Counted(undecoded, "sample"), firstFault)
	}
	return cmp.Or(out.Flush(), firstFault)
}

// recordedValues returns a value to decode into for each channel that is wanted.
func (o *Options) recordedValues(r *record.Recording, topic string) (map[*record.Channel]*dynamic.Value, error) {
	channels, err := r.Select(topic)
	if err != nil {
		return nil, err
	}
	values, loaded := map[*record.Channel]*dynamic.Value{}, map[string]*topictype.Type{}
	for _, channel := range channels {
		if o.Partitions != nil && !qos.SharePartition(channel.QoS.Partitions, o.Partitions) {
			continue
		}
		typ, schemaErr := channel.Type()
		if schemaErr == nil && !o.Source.FromFiles() {
			values[channel] = typ.New()
			continue
		}
		if loaded[channel.TypeName] == nil {
			loaded[channel.TypeName], err = o.Source.Load(channel.Topic, o.Source.Name, channel.TypeName)
		}
		if errors.As(err, new(*topictype.ChoiceError)) && !o.Source.FromFiles() {
			return nil, fmt.Errorf("%q has the type %q; give its definition with --idl, since %w", channel.Name(), shown.Type(channel.TypeName), schemaErr)
		}
		if err != nil {
			return nil, o.Source.Advise(err)
		}
		values[channel] = loaded[channel.TypeName].New()
	}
	return values, nil
}
