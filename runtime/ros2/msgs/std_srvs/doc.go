// Package std_srvs holds ROS 2's simplest services.
package std_srvs
