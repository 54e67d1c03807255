// Package record records a domain's topics in MCAP files, reads such files and rosbag2's, and replays them.
//
// A [Recorder] watches every writer of the topics that it is given, and holds none of them back.
// [Open] gives a [Recording], whose samples can be read serialized, read as [Values] of a
// generated type, or written again with [Recording.Replay]. docs/recording-reference.md describes the format.
package record
