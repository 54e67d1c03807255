//go:build !amd64 || zdds_portable

package shm

func stream(dst, src []byte) { copy(dst, src) }
