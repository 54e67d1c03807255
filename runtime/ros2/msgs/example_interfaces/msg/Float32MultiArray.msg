MultiArrayLayout layout
float32[] data
