// Package security is DDS-Security: authentication by certificate, access control by signed
// documents, and AES-GCM on the wire.
//
// [Load] a participant's folder, which `zdds keys`, package keystore or SROS 2 has made,
// and put the result in dds.Config.Security. A program that does not import this package
// links none of it.
//
// A running participant follows its folder: it takes up a new revocation list, certificate
// or permissions within a few seconds, or at once after [Plugin.Reload].
//
// A Plugin is safe for concurrent use and has no goroutine, so there is nothing to close.
// Each participant that uses it runs one for handshakes and one that watches the folder.
// Load and Reload block while they read files.
package security
