// Package bridge carries chosen topics, ROS services and ROS actions between DDS domains, through
// a NATS server that has JetStream. Each site runs one bridge, which needs only an outbound TCP
// connection and no IDL. docs/bridge.md is the manual, and docs/bridge-nats.md has the subjects and formats.
//
// # The way of a sample
//
// The exporter watches the domain's writers, and gives each a source. The source puts its samples
// in a queue, in batches, and never waits. A sender for each queue numbers the batches and publishes
// them, cutting up those that are too large for a message. It first announces the writer's type and QoS.
//
// The importer follows the announcements, and makes a target, which is a local writer, for each.
// A feed for each topic takes the messages from a subscription or a stream, a sequencer for each
// source puts them in order, and the target writes them. The feed stores its position in a stream,
// so that the next run goes on from there.
//
// Requests and replies take the same way, from a queue to a feed, and are addressed to one site.
package bridge
