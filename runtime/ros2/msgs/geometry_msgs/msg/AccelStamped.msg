std_msgs/Header header
Accel accel
