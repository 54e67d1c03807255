// Package xt holds the generated codecs of TypeObjects.
package xt

//go:generate go tool zddsgen -codecs-only typeobject.idl
