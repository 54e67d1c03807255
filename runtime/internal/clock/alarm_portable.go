//go:build !linux || zdds_portable

package clock

// SystemAlarm returns the cheapest alarm that the system has.
func SystemAlarm() (Alarm, error) { return RuntimeAlarm(), nil }
