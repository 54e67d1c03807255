// Package rpc holds the generated codecs of the TypeLookup service's messages.
package rpc

//go:generate go tool zddsgen -codecs-only typelookup.idl
