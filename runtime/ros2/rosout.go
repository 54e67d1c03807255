package ros2

import (
	"context"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

// NewLogHandler returns a handler that publishes records on /rosout as the node's, and never blocks.
// A record's attributes follow its message, as [slog.TextHandler] writes them.
//
// It takes records from [slog.LevelInfo] up, unless the node has --log-level or --disable-rosout-logs.
// To print them too, join it to another with [slog.NewMultiHandler].
func NewLogHandler(n *Node) (slog.Handler, error) {
	if n.args.noRosout {
		return slog.DiscardHandler, nil
	}
	w, err := newNodeWriter[rcl_interfaces.Log](n, "/rosout", Rosout())
	if err != nil {
		return nil, err
	}
	name := strings.ReplaceAll(n.FullName()[1:], "/", ".")
	level, ok := n.args.logLevels[name]
	if !ok {
		level = n.args.logLevels[""]
	}
	return logHandler{writer: w, name: name, level: level}, nil
}

type logHandler struct {
	writer *dds.Writer[rcl_interfaces.Log]
	name   string
	level  slog.Level
	groups []string
	attrs  string // as text
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h logHandler) WithGroup(name string) slog.Handler {
	if name != "" {
		h.groups = append(slices.Clip(h.groups), name)
	}
	return h
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs += h.text(attrs)
	return h
}

func (h logHandler) Handle(ctx context.Context, r slog.Record) error {
	text := r.Message + h.attrs + h.text(slices.Collect(r.Attrs))
	// rclpy throws on a string that is not UTF-8, and CDR has none with a NUL.
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	caller, _ := runtime.CallersFrames([]uintptr{r.PC}).Next()
	// That a context has ended is often the very thing to log.
	return h.writer.Write(context.WithoutCancel(ctx), &rcl_interfaces.Log{
		Stamp: builtin_interfaces.FromTime(r.Time), Level: severity(r.Level), Name: h.name, Msg: text,
		File: caller.File, Function: caller.Function, Line: uint32(caller.Line),
	})
}

// text returns attributes, each after a space.
func (h logHandler) text(attrs []slog.Attr) string {
	var line strings.Builder
	var text slog.Handler = slog.NewTextHandler(&line, nil)
	for _, group := range h.groups {
		text = text.WithGroup(group)
	}
	r := slog.NewRecord(time.Time{}, slog.LevelInfo, "", 0)
	r.AddAttrs(attrs...)
	_ = text.Handle(context.Background(), r) // a Builder takes all that is written
	return strings.TrimSuffix(strings.TrimPrefix(line.String(), `level=INFO msg=""`), "\n")
}

func severity(level slog.Level) uint8 {
	switch {
	case level >= levelFatal:
		return rcl_interfaces.LogFatal
	case level >= slog.LevelError:
		return rcl_interfaces.LogError
	case level >= slog.LevelWarn:
		return rcl_interfaces.LogWarn
	case level >= slog.LevelInfo:
		return rcl_interfaces.LogInfo
	}
	return rcl_interfaces.LogDebug
}
