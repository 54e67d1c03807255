Point32[] points
