package ros2

import (
	"context"
	"errors"
	"fmt"
	"iter"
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
