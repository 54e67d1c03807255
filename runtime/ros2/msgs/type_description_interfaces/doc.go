// Package type_description_interfaces holds the service by which a ROS 2 node describes its types.
package type_description_interfaces
