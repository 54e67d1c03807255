float64 from_value
float64 to_value
float64 step
