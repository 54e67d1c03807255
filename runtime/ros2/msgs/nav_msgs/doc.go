// Package nav_msgs holds ROS 2's maps, paths and odometry.
package nav_msgs
