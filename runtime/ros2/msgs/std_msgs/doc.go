// Package std_msgs holds ROS 2's Header, and its messages of one plain value.
package std_msgs
