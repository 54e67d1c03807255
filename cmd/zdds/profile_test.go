package main

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

const plantXML = `<dds>
  <types>
    <struct name="Pulse"><member name="rate" type="uint16"/></struct>
  </types>
  <qos_library name="Plant">
    <qos_profile name="Base" is_default_qos="true" base_name="BuiltinQosLib::Generic.StrictReliable">
      <publisher_qos><partition><name><element>north</element></name></partition></publisher_qos>
      <subscriber_qos><partition><name><element>north</element></name></partition></subscriber_qos>
      <datawriter_qos><batch/><deadline><period><sec>9</sec></period></deadline></datawriter_qos>
    </qos_profile>
    <qos_profile name="State" base_name="BuiltinQosLib::Generic.KeepLastReliable.TransientLocal"/>
  </qos_library>
</dds>`

func TestPubOffersAProfile(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		_, path := l.file("plant.xml", plantXML)
		north, elsewhere := l.reader("T", qos.Reader{Partitions: []string{"north"}}), l.reader("T", qos.Reader{})
		pub := l.start("pub", "T", `{"seq":1}`, "-n", "2", "-r", "0.1", "--qos", path)
		time.Sleep(5 * time.Second)
		if writers := north.Status().Writers; len(writers) != 1 || writers[0].QoS.Deadline != 9*time.Second {
			t.Errorf("matched %+v", writers)
		}
		pub.ends(0, "plant.xml:9: datawriter_qos/batch is not honoured")
		l.received(north, "1@0s 1@10s")
		l.received(elsewhere, "")
	})
}

func TestPubOffersAPersistentProfile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	inLab(t, ddstest.Config{}, func(l lab) {
		r := l.reader("T", qos.Reader{Durability: qos.Persistent})
		l.start("pub", "T", `{"seq":1}`, "--profile", "BuiltinQosLib::Generic.KeepLastReliable.Persistent").ends(0, "only until it exits")
		l.received(r, "1@0s")
	})
	if left := must(os.ReadDir(folder)); len(left) != 0 {
		t.Errorf("pub has left %v", left)
	}
}

func TestEchoRequestsAProfile(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		_, path := l.file("plant.xml", plantXML)
		w := l.writer("T", qos.Writer{Durability: qos.TransientLocal, History: qos.KeepAll})
		for seq := range uint32(3) {
			l.write(w, 0, seq)
		}
		l.start("echo", "T", "-n", "3", "--qos", path, "--profile", "State").ends(0, `"seq":0`, `"seq":2`)
		l.start("echo", "T", "--timeout", "1s", "--qos", path).ends(exit.Timeout, `no writer is in ["north"]`)
		l.writer("Volatile", qos.Writer{})
		l.start("echo", "Volatile", "--timeout", "1s", "--qos", path, "--profile", "Plant::State").
			ends(exit.Timeout, "does not match the profile", "Durability")
	})
}

func TestOneXMLFileGivesTypeAndQoS(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		_, path := l.file("plant.xml", plantXML)
		echo := l.start("echo", "Pulses", "-n", "1", "--qos", path)
		synctest.Wait()
		l.start("pub", "Pulses", `{rate: 70}`, "--qos", path, "--idl", path).ends(0)
		echo.ends(0, `{"rate":70}`)
	})
}

func TestBadProfilesAreRefusedAtOnce(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		_, path := l.file("plant.xml", plantXML)
		for _, command := range []string{"echo", "pub"} {
			l.start(command, "T", "--qos", path+"x").ends(exit.Failure, "--qos", "plant.xmlx")
			l.start(command, "T", "--qos", path, "--profile", "Stat").ends(exit.Failure, `"Plant::State"`)
			l.start(command, "T", "--profile", "State").ends(exit.BadCall, "needs --qos")
		}
	})
}
