// Package unique_identifier_msgs holds ROS 2's UUID.
package unique_identifier_msgs
