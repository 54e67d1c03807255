package transport

import "github.com/zdds-go/zdds/runtime/internal/wire"

// filtered is a Source whose datagrams are inspected on their way.
type filtered struct {
	Source
	receive, inspect func([]byte, wire.Locator)
}

// filter returns a Source that passes on only the datagrams that keep accepts.
func filter(s Source, keep func(datagram []byte, from wire.Locator) bool) Source {
	f := &filtered{Source: s}
	f.inspect = func(datagram []byte, from wire.Locator) {
		if keep(datagram, from) {
			f.receive(datagram, from)
		}
	}
	return f
}

func (f *filtered) Poll(receive func([]byte, wire.Locator)) bool {
	f.receive = receive
	return f.Source.Poll(f.inspect)
}
