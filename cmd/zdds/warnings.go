package main

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/runtime/dds"
)

// warnings shows the runtime's warnings as the tool's notes.
type warnings struct {
	session *session
	attrs   []slog.Attr
}

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (h warnings) Handle(_ context.Context, r slog.Record) error {
	var details []string
	guids := make(map[string]dds.GUID)
	for _, a := range slices.AppendSeq(slices.Clone(h.attrs), r.Attrs) {
		guids[a.Key], _ = a.Value.Any().(dds.GUID)
		if a.Key != "dds_domain" {
			details = append(details, "; "+a.Key+": "+a.Value.Resolve().String())
		}
	}
	if h.session.mismatches.Expected(guids["writer"], guids["reader"]) {
		return nil
	}
	h.session.note("warning: %s%s", r.Message, strings.Join(details, ""))
	return nil
}

func (h warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{h.session, slices.Concat(h.attrs, attrs)}
}

func (h warnings) WithGroup(string) slog.Handler { return h }
