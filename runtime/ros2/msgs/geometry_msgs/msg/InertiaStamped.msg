std_msgs/Header header
Inertia inertia
