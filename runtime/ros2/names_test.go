package ros2_test

import (
	"strings"
	"testing"

	"github.com/zdds-go/zdds/runtime/ros2"
)

func TestTopicNames(t *testing.T) {
	for name, want := range map[string]string{
		"/imu": "rt/imu", "imu": "rt/imu", "/arm_2/_state": "rt/arm_2/_state",
		"": "", "/": "", "/imu/": "", "//imu": "", "/2d": "", "~/imu": "", "/a b": "", "/imu\n": "", "/" + strings.Repeat("a", 247): "",
	} {
		got, err := ros2.DDSTopic(name)
		if got != want || (err == nil) != (want != "") {
			t.Errorf("DDSTopic(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	for name, want := range map[string]string{"rt/ns/imu": "/ns/imu", "rtk": "", "rt/": "", "rq/addRequest": "", "/imu": ""} {
		if got, ok := ros2.ROSTopic(name); got != want || ok != (want != "") {
			t.Errorf("ROSTopic(%q) = %q, %v; want %q", name, got, ok, want)
		}
	}
}

func TestTypeNames(t *testing.T) {
	const onWire = "sensor_msgs::msg::dds_::Imu_"
	for name, want := range map[string]string{
		"sensor_msgs/msg/Imu": onWire, "sensor_msgs::msg::Imu": onWire, onWire: onWire, "Imu": "", "robot::arm::Imu": "",
	} {
		if got, ok := ros2.DDSType(name); got != want || ok != (want != "") {
			t.Errorf("DDSType(%q) = %q, %v; want %q", name, got, ok, want)
		}
	}
	for name, want := range map[string]string{onWire: "sensor_msgs/msg/Imu", "a::srv::dds_::S_Request_": "a/srv/S_Request", "a::msg::Imu": ""} {
		if got, ok := ros2.ROSType(name); got != want || ok != (want != "") {
			t.Errorf("ROSType(%q) = %q, %v; want %q", name, got, ok, want)
		}
	}
}
