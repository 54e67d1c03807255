// Package msgs holds the ROS messages of the example, generated from the package folder beside it.
package msgs

//go:generate go tool zddsgen std_msgs
