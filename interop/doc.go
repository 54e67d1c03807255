// Package interop holds the tests of zdds against Cyclone DDS and Fast DDS.
// They have the build tag interop, and "make interop" runs them.
package interop
