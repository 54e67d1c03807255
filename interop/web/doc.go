// Package web tests the page of zdds web in headless Chromium. The tests need the build tag interop.
// With SCREENSHOTS set to a folder, they save pictures of the page there.
package web
