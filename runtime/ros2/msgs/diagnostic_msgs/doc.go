// Package diagnostic_msgs holds ROS 2's reports of a robot's health.
package diagnostic_msgs
