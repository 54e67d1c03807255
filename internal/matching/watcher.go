package matching

import (
	"slices"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/qos"
)

// WatcherToVendor returns the user data with which a watcher is announced to a vendor, or reports that it
// is not announced. Either way ROS 2 nodes on that vendor go on as if it were not there.
func WatcherToVendor(topic string, q *qos.Reader, to vendors.Quirks) (userData []byte, shown bool) {
	requests := rosnames.IsRequests(topic)
	switch {
	case requests && to.CountsRequestReaders:
		return nil, false
	case requests && to.ParsesUserData:
		// A reader with no id would pass for half of any server that is still being discovered.
		return slices.Concat([]byte("serviceid=watcher;"), q.UserData), true
	case len(q.UserData) == 0 && to.ParsesUserData:
		return []byte("role=watcher;"), true
	}
	return q.UserData, true
}
