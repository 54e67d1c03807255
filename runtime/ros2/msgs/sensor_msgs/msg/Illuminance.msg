std_msgs/Header header
float64 illuminance
float64 variance
