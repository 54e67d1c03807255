geometry_msgs/Polygon polygon
int64 id
