// Package sensor_msgs holds ROS 2's images, scans and other readings.
package sensor_msgs
