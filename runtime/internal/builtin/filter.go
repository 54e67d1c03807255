package builtin

import "github.com/zdds-go/zdds/runtime/internal/wire"

const sqlFilterClass = "DDSSQL"

// contentFilter is RTPS's ContentFilterProperty_t (9.3.2). A bad one is passed over, since
// the reader can do without the writer's help.
func (s *Subscription) contentFilter(id wire.ParameterID) parameter {
	private := id == pidPrivateFilter
	return parameter{id, "Filter", when(s.QoS.Filter.Expression != "" && s.PrivateFilter == private), func(c *codec) {
		name, topic, class, f := s.Topic, s.Topic, sqlFilterClass, s.QoS.Filter
		c.string(&name)
		c.string(&topic)
		c.string(&class)
		c.string(&f.Expression)
		sequence(c, &f.Parameters, 4, (*codec).string)
		if !c.failed {
			store(c, &s.QoS.Filter, f)
			store(c, &s.PrivateFilter, private || class != sqlFilterClass)
		}
		c.failed = false
	}}
}
