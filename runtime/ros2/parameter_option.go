package ros2

import (
	"errors"
	"fmt"
	"math"

	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

// A ParameterOption describes a parameter, or limits its values.
type ParameterOption func(*parameter)

// Description says what a parameter is for, as ros2 param describe shows it.
func Description(text string) ParameterOption {
	return func(p *parameter) { p.descriptor.Description = text }
}

// ReadOnly lets only the command line give a parameter its value.
func ReadOnly() ParameterOption { return func(p *parameter) { p.descriptor.ReadOnly = true } }

// Check has each value pass a function, whose error is the reason that its sender is given. T is the parameter's type.
// The function may get parameters, but must not set or declare any.
func Check[T ParameterType](check func(T) error) ParameterOption {
	return func(p *parameter) {
		p.checks = append(p.checks, func(value *rcl.ParameterValue) error {
			v, err := ParameterAs[T](value)
			if err != nil {
				return err
			}
			return check(v)
		})
	}
}

// Range admits the numbers from one to another, both included. With a step other than zero,
// it admits only whole steps from the first, and the last.
func Range[T int | int64 | float64](from, to, step T) ParameterOption {
	return func(p *parameter) {
		outside := fmt.Errorf("the value is not from %v to %v", from, to)
		if step != 0 {
			outside = fmt.Errorf("%w in steps of %v", outside, step)
		}
		_, fractional := any(from).(float64)
		switch {
		case step < 0 || fractional && p.descriptor.Type == rcl.ParameterTypeParameterInteger:
			p.checks = append(p.checks, func(*rcl.ParameterValue) error {
				return errors.New("its Range has a negative step, or is not of integers")
			})
		case p.descriptor.Type == rcl.ParameterTypeParameterInteger:
			r := rcl.IntegerRange{FromValue: int64(from), ToValue: int64(to), Step: uint64(step)}
			p.descriptor.IntegerRange = []rcl.IntegerRange{r}
			Check(func(v int64) error { return unless(inIntegerRange(v, r), outside) })(p)
		default:
			r := rcl.FloatingPointRange{FromValue: float64(from), ToValue: float64(to), Step: float64(step)}
			p.descriptor.FloatingPointRange = []rcl.FloatingPointRange{r}
			Check(func(v float64) error { return unless(inFloatingPointRange(v, r), outside) })(p)
		}
	}
}

func unless(ok bool, err error) error {
	if ok {
		return nil
	}
	return err
}

func inIntegerRange(v int64, r rcl.IntegerRange) bool {
	return v >= r.FromValue && v <= r.ToValue && (r.Step == 0 || v == r.ToValue || uint64(v-r.FromValue)%r.Step == 0)
}

func inFloatingPointRange(v float64, r rcl.FloatingPointRange) bool {
	const tolerance = 1e-6 // of a step, since decimal steps are not exact
	steps := (v - r.FromValue) / r.Step
	return v >= r.FromValue && v <= r.ToValue && (r.Step == 0 || v == r.ToValue || math.Abs(steps-math.Round(steps)) <= tolerance)
}
