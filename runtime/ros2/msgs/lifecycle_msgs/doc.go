// Package lifecycle_msgs holds the states and services of ROS 2's managed nodes.
package lifecycle_msgs
