package bridge

import (
	"context"
	"errors"

	"github.com/zdds-go/zdds/runtime/rpc"
)

// A proxy is the local server that stands in for one run of a service of another site.
type proxy struct {
	run uint64
	// gone is closed when that run has ended, and closed once the server has.
	gone, closed chan struct{}
}

var errServiceGone = errors.New("the service or its bridge has gone, and may have handled the request")

// announcedService starts and ends the proxies of a service.
func (im *importer) announcedService(at address, a *announcement) {
	b := im.bridge
	rule, local := b.config.importing(at.site, at.name, true)
	if rule == nil {
		return
	}
	im.mu.Lock()
	defer im.mu.Unlock()
	before := im.proxies[at]
	if before == nil && !im.admit(at.site) || before != nil && (a.Run < before.run || a.Run == before.run && !a.Gone) {
		return
	}
	p := &proxy{run: a.Run, gone: make(chan struct{}), closed: make(chan struct{})}
	im.proxies[at] = p
	if before != nil {
		close(before.gone)
	}
	b.receiving.start(func(ctx context.Context) {
		defer close(p.closed)
		if before != nil {
			<-before.closed // two servers would both pass a request on
		}
		if !a.Gone {
			p.serve(ctx, b, at, local, a)
		}
	})
}

func (p *proxy) serve(ctx context.Context, b *Bridge, at address, local string, a *announcement) {
	calls, end := context.WithCancelCause(ctx)
	defer end(nil)
	server, err := rpc.Serve(b.participant, local, b.serviceConfig(local, a), func(_ context.Context, request *rpc.Raw) (*rpc.Raw, error) {
		select {
		case <-p.gone:
			return nil, errNoServer
		default:
		}
		reply, err := b.calls.call(calls, at.site, at.name, request.Payload)
		return &rpc.Raw{Payload: reply}, err
	})
	if err != nil {
		b.log.Warn("a service cannot be imported", "site", at.site, "service", rosName(at.name), "error", err)
		return
	}
	b.log.Info("importing a service", "site", at.site, "service", rosName(at.name), "local_service", rosName(local))
	select {
	case <-ctx.Done():
	case <-p.gone:
		b.log.Info("an imported service has gone", "site", at.site, "service", rosName(at.name))
		sleep(ctx, graceTime/2) // its last replies may be behind the announcement
	}
	end(errServiceGone)
	_ = server.Close() // it logs the replies that it could not send
}
