// Package hello holds the type that the publisher and the subscriber share.
// "make demo" runs the two.
package hello

//go:generate go tool zddsgen hello.idl
