package main

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

func TestOnlyTheListenerMayListen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, topics := t.TempDir(), []string{"Greetings"}
		err := keystore.Create(dir, keystore.Options{})
		talker, talkerErr := keystore.Add(dir, keystore.Participant{Name: "talker", Publish: topics})
		listener, listenerErr := keystore.Add(dir, keystore.Participant{Name: "listener", Subscribe: topics})
		if err := errors.Join(err, talkerErr, listenerErr); err != nil {
			t.Fatal(err)
		}
		network := ddstest.NewNetwork(ddstest.Config{})
		talked := make(chan error)
		go func() { talked <- run(dds.Config{Network: network.Host()}, "talk", talker, io.Discard) }()
		var out strings.Builder
		err = errors.Join(run(dds.Config{Network: network.Host()}, "listen", listener, &out), <-talked)
		if err != nil || out.String() != "talker says: for your eyes only\n" {
			t.Errorf("printed %q, %v", out.String(), err)
		}
		if err := run(dds.Config{Network: network.Host()}, "listen", talker, &out); !errors.Is(err, dds.ErrDenied) {
			t.Errorf("listening with the talker's folder: %v", err)
		}
	})
}
