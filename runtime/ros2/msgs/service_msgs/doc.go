// Package service_msgs holds what ROS 2 tells of each call to a service that is introspected.
package service_msgs
