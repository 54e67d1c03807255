package store

import (
	"encoding/json"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/durable"
)

// describe records what a writer will put in the history, and brings what is there into that form.
func (h *history) describe(t *table, w *durable.Writer) error {
	d, err := descriptionOf(w)
	if err != nil {
		return err
	}
	key := h.id.key(descriptionMark)
	if text := t.get(key); text != nil {
		stored := new(description)
		if err := json.Unmarshal(text, stored); err != nil {
			return damage("%v", err)
		}
		if err := h.migrate(t, stored, d, w); err != nil {
			return fmt.Errorf("%w: the history is of %s, and this writer's %s cannot take it over: %w", ErrType, stored.TypeName, d.TypeName, err)
		}
	}
	text, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return t.put(key, text)
}

// migrate encodes each value again if the type or the encoding has changed. Types that fit have the same keys.
func (h *history) migrate(t *table, from, to *description, w *durable.Writer) error {
	if err := to.fits(from); err != nil {
		return err
	}
	if to.Raw || to.Type == from.Type && to.XCDR1 == from.XCDR1 && to.Dialect == from.Dialect {
		return nil
	}
	var migrated []*durable.Change
	err := h.changes(t, func(c *durable.Change) error {
		if c.Status != 0 {
			return nil
		}
		err := from.Dialect.Unmarshal(c.Payload, w.Scratch)
		if err == nil {
			c.Payload, err = w.Format.Append(nil, w.Scratch)
		}
		if err != nil {
			return fmt.Errorf("sample %d: %w", c.Seq, err)
		}
		migrated = append(migrated, c)
		return nil
	})
	for i := 0; i < len(migrated) && err == nil; i++ {
		err = t.put(h.id.changeKey(migrated[i].Seq), encodeChange(migrated[i]))
	}
	return err
}
