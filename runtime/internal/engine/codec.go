package engine

import (
	"fmt"
	"runtime/debug"
)

// recoverCodec, when deferred, turns a codec's panic into an error. It is for the calls that zdds
// makes on its own behalf, where no caller could recover. *returned spares the others its cost.
func recoverCodec(returned *bool, err *error) {
	if !*returned {
		*err = fmt.Errorf("the type's codec panicked: %v\n%s", recover(), debug.Stack())
	}
}
