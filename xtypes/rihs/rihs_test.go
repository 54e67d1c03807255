package rihs_test

import (
	"strings"
	"testing"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes/rihs"
)

const stringHash = "RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18"

func TestHashOfEitherName(t *testing.T) {
	for name, model := range typetest.Compile(t, `module std_msgs { module msg {
		struct String { string data; };
		module dds_ { struct String_ { string data; }; };
	}; };`) {
		if got, err := rihs.Hash(model); got != stringHash {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestHashesThatROSAnnounces(t *testing.T) {
	for name, want := range map[string]string{
		"std_msgs/msg/String":       stringHash,
		"sensor_msgs/msg/Imu":       "RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b",
		"sensor_msgs/msg/Image":     "RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47",
		"sensor_msgs/msg/LaserScan": "RIHS01_64c191398013af96509d518dac71d5164f9382553fce5c1f8cca5be7924bd828",
	} {
		var got string
		var err error
		typetest.Corpus(t, "ros2-common_interfaces/"+name+".msg", func(_ string, types typetest.Types) {
			got, err = rihs.Hash(types[strings.ReplaceAll(name, "/", "::")])
		})
		if got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestHashNamesWhatROSLacks(t *testing.T) {
	_, err := rihs.Hash(typetest.Compile(t, "struct T { long grid[2][2]; };")["T"])
	if err == nil || !strings.Contains(err.Error(), `"grid"`) {
		t.Errorf("got %v", err)
	}
}
