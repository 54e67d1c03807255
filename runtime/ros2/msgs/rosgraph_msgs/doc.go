// Package rosgraph_msgs holds the message of ROS 2's /clock.
package rosgraph_msgs
