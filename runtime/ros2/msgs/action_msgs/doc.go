// Package action_msgs holds the goals and statuses that all ROS 2 actions share.
package action_msgs
