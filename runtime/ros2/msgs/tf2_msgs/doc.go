// Package tf2_msgs holds the messages that carry ROS 2's transforms.
package tf2_msgs
