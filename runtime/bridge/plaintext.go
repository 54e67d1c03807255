package bridge

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/nats-io/nats.go"
)

// ErrPlaintext refuses to send what DDS-Security protects to another host without TLS.
var ErrPlaintext = errors.New("the domain is secured, and the connection would not be")

// guardPlaintext is the last option of a connection, and so sees what the others have set.
func (c *Config) guardPlaintext(o *nats.Options) error {
	if c.DDS.Security == nil || c.AllowPlaintext || o.Secure {
		return nil
	}
	var remote string
	for server := range strings.SplitSeq(c.URL, ",") {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		u, err := url.Parse(server)
		if err != nil {
			return errors.Unwrap(err) // the URL may hold a password
		}
		if u.Scheme == "tls" || u.Scheme == "wss" {
			o.Secure = true // for all of the servers
			return nil
		}
		if a, _ := netip.ParseAddr(u.Hostname()); !a.IsLoopback() && u.Hostname() != "localhost" {
			remote = u.Host
		}
	}
	if remote != "" {
		return fmt.Errorf("%w: reach %s by a tls:// URL", ErrPlaintext, remote)
	}
	o.IgnoreDiscoveredServers = true // the rest of a cluster may be on other hosts
	return nil
}
