std_msgs/Header header
Point point
