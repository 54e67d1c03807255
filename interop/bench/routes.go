//go:build interop

package main

func routePayloads(*trial) string { return "" }
