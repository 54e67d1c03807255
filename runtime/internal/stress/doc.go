// Package stress holds the tests that abuse the whole runtime at once: a seeded simulation,
// a fuzzer for all that it receives, floods, a crowd and a soak.
package stress
