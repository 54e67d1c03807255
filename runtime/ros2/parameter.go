package ros2

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

// A Parameter is a setting of a node, which the command line and other nodes can change. Its type cannot change.
type Parameter[T ParameterType] struct{ declared *parameter }

// Declare gives a node a parameter. Its value is the one that -p or --params-file gives it, or else the default.
// A value of another type, or one that an option refuses, is an error.
func Declare[T ParameterType](n *Node, name string, defaultValue T, options ...ParameterOption) (*Parameter[T], error) {
	value := ParameterValue(defaultValue)
	p := &parameter{node: n, descriptor: rcl.ParameterDescriptor{Name: name, Type: value.Type}}
	Check(func(T) error { return nil })(p)
	for _, option := range options {
		option(p)
	}
	if err := checkText(name, p.descriptor.Description); err != nil {
		return nil, fmt.Errorf("ros2: parameter %q: %w", name, err)
	}
	source := "the default"
	if o := n.args.override(n.FullName(), name); o != nil {
		value, source = ConvertParameter(o.value, value.Type), o.source
	}
	if err := p.check(&value); err != nil {
		return nil, fmt.Errorf("ros2: parameter %q, from %s: %w", name, source, err)
	}
	if err := n.parameters.add(p, value); err != nil {
		return nil, fmt.Errorf("ros2: parameter %q: %w", name, err)
	}
	return &Parameter[T]{p}, nil
}

// Name returns the parameter's name.
func (p *Parameter[T]) Name() string { return p.declared.descriptor.Name }

// Get returns the present value. It takes no lock, and a slice is the caller's to keep.
func (p *Parameter[T]) Get() T { return valueOf[T](p.declared.current.Load()) }

// Set changes the value, under the same rules as a change by another node.
func (p *Parameter[T]) Set(v T) error {
	if err := p.declared.node.parameters.set(rcl.Parameter{Name: p.Name(), Value: ParameterValue(v)}); err != nil {
		return fmt.Errorf("ros2: %w", err)
	}
	return nil
}

// Watch yields the present value, and then the latest after each change, until ctx ends or the node closes.
func (p *Parameter[T]) Watch(ctx context.Context) iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			current := p.declared.current.Load()
			if !yield(valueOf[T](current)) {
				return
			}
			select {
			case <-current.replaced:
			case <-ctx.Done():
				return
			case <-p.declared.node.ctx.Done():
				return
			}
		}
	}
}

func valueOf[T ParameterType](s *setting) T {
	v, _ := ParameterAs[T](&s.value) // only such values are admitted
	return v
}

// parameter is the part of a Parameter that does not depend on its type.
type parameter struct {
	node       *Node
	descriptor rcl.ParameterDescriptor
	checks     []func(*rcl.ParameterValue) error
	current    atomic.Pointer[setting]
}

// A setting is one of a parameter's values.
type setting struct {
	value    rcl.ParameterValue
	replaced chan struct{}
}

func (p *parameter) check(value *rcl.ParameterValue) error {
	if err := checkText(append([]string{value.StringValue}, value.StringArrayValue...)...); err != nil {
		return err
	}
	for _, check := range p.checks {
		if err := check(value); err != nil {
			return err
		}
	}
	return nil
}

// checkText refuses what would spoil every reply that holds it: CDR has no string with a NUL, and rclpy throws on one that is not UTF-8.
func checkText(texts ...string) error {
	for _, text := range texts {
		if strings.Contains(text, "\x00") || !utf8.ValidString(text) {
			return errors.New("ROS takes no text that has a NUL or is not UTF-8")
		}
	}
	return nil
}

func (p *parameter) store(value rcl.ParameterValue) {
	if old := p.current.Swap(&setting{value, make(chan struct{})}); old != nil {
		close(old.replaced)
	}
}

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
