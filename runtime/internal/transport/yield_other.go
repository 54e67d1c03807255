//go:build !linux

package transport

// Yield does nothing where no Source is spinnable.
func Yield() {}
