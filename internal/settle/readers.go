package settle

import (
	"context"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// GraceTime is what a reader that no writer waits for is given to learn of one, or to take its last samples.
const GraceTime = 100 * time.Millisecond

// Uncounted reports whether a writer's WaitMatched leaves a reader out.
func Uncounted(r dds.MatchedReader) bool { return r.QoS.Role == qos.Watcher }

// AwaitReaders waits until the readers that a writer has matched so far know of it too, so that they get its next sample.
func AwaitReaders[T any](ctx context.Context, w *dds.Writer[T]) error {
	return w.WaitMatched(ctx, len(slices.DeleteFunc(w.Status().Readers, Uncounted)))
}
