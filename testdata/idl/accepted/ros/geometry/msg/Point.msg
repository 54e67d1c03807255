float64 x
