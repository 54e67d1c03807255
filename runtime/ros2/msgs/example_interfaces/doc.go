// Package example_interfaces holds the types of ROS 2's tutorials.
package example_interfaces
