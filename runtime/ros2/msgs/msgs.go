// Package msgs holds ROS 2's common interfaces. Each folder under it is the Go package of one
// ROS package, such as sensor_msgs, and a program imports only those that it uses.
package msgs

import "embed"

//go:generate go tool zddsgen -split .

// Definitions are the files that those packages are made from, by paths such as std_msgs/msg/Header.msg.
//
//go:embed */msg */srv */action
var Definitions embed.FS
