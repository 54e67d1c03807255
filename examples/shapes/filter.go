package main

import "github.com/zdds-go/zdds/runtime/qos"

// filterOf joins a color and an expression, either of which may be empty.
func filterOf(color, expression string) qos.Filter {
	switch {
	case color == "":
		return qos.Where(expression)
	case expression == "":
		return qos.Where("color = %0", color)
	}
	return qos.Where("("+expression+") AND color = %0", color)
}
