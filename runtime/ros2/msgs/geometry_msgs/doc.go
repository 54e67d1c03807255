// Package geometry_msgs holds ROS 2's points, poses, velocities and transforms.
package geometry_msgs
