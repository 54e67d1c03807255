// Package rcl_interfaces holds ROS 2's parameters and log records.
package rcl_interfaces
