package main

import (
	"strings"
	"testing"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestDoctorLooksInTheOtherDomainsOfItsHost(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		host := l.network.Host()
		doctor := func(args ...string) *call {
			return l.startWith(&session{network: host}, append([]string{"doctor"}, args...)...)
		}
		must(perf.NewKeyedSeqWriter(l.join(dds.Config{Network: host, Domain: 7}), "rt/scan", qos.Writer{}))
		must(perf.NewKeyedSeqWriter(l.join(dds.Config{Network: host, Domain: 232, Discovery: dds.DiscoverLocalhost}), "T", qos.Writer{}))
		doctor().ends(exit.Problems, "no participant is heard", "domain 7 cause: it is in use on this host, and has 1 participant", "--domain 232")
		doctor("/scan").ends(exit.Problems, "topic /scan cause: it has 1 writer in domain 7, and this is domain 0")

		must(perf.NewKeyedSeqReader(l.join(dds.Config{Network: host}), "T", qos.Reader{}))
		doctor("T").ends(exit.Problems, "but no writer", "it has 1 writer in domain 232")
		doctor("T", "-d", "232").ends(exit.Problems, "it has 1 reader in domain 0, and this is domain 232")
		doctor().ends(0, "it has 1 writer in domain 232")

		l.writer("T", qos.Writer{})
		if report := doctor().ends(0); strings.Contains(report, "232") {
			l.Errorf("nothing is missing, and yet: %s", report)
		}
	})
}

func TestDoctorPassesOverWatchers(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.writer("T", qos.Writer{})
		l.reader("T", qos.Reader{Role: qos.Watcher, Ownership: qos.Exclusive})
		l.start("doctor").ends(0, "0 problems")
	})
}

func TestDoctorSaysWhenROSChoseTheDomain(t *testing.T) {
	const domain = 94 // on the real host's loopback, since the environment has no say over a simulated one
	p := must(dds.NewParticipant(dds.Config{Domain: domain, Discovery: dds.DiscoverLocalhost}))
	defer p.Close()
	t.Setenv("ROS_DOMAIN_ID", "94")
	for own, says := range map[string]bool{"": true, "94": false} {
		t.Setenv("ZDDS_DOMAIN", own)
		var out strings.Builder
		status := run(t.Context(), []string{"doctor", "--discovery", "localhost"}, &session{stdout: &out, stderr: &out})
		if status != 0 || strings.Contains(out.String(), "ROS_DOMAIN_ID chose it") != says {
			t.Errorf("with ZDDS_DOMAIN=%q, status %d: %s", own, status, &out)
		}
	}
}
