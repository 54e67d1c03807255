//go:build mips || mips64 || ppc64 || s390x

package cdr

// swapped reports whether a payload's byte order is not the machine's.
func swapped(big bool) bool { return !big }
