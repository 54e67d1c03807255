// Package ros2 is a ROS 2 client that needs no ROS installed: nodes, topics, services, actions and parameters.
//
//	node, err := ros2.NewNode("gateway", ros2.NodeConfig{}) // obeys --ros-args and ROS_DOMAIN_ID
//	imu, err := ros2.NewReader[sensor_msgs.Imu](node, "imu", ros2.QoS{})
//	reset, err := ros2.NewClient(node, std_srvs.Trigger, "reset")
//	speed, err := ros2.Declare(node, "max_speed", 0.5)
//
// One program talks to Humble and Jazzy, on Cyclone DDS and Fast DDS, at once. There is no executor to spin.
// Publishers and subscriptions are ordinary writers and readers of package dds, and clients and servers those of package rpc.
package ros2
