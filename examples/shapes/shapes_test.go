package main

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
)

// play runs a subscriber and then a publisher for three virtual seconds, and returns what each printed.
func play(t *testing.T, publisher, subscriber string) (published, received string) {
	var out [2]strings.Builder
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		network := ddstest.NewNetwork(ddstest.Config{})
		var running sync.WaitGroup
		for i, args := range []string{"-S -t Square " + subscriber, "-P -t Square " + publisher} {
			host := network.Host()
			running.Go(func() { run(ctx, strings.Fields(args), host, &out[i], &out[i]) })
			time.Sleep(time.Millisecond)
		}
		time.Sleep(3 * time.Second)
		cancel()
		running.Wait()
	})
	return out[1].String(), out[0].String()
}

func TestOutput(t *testing.T) {
	const at = ` +\d{3} \d{3} `
	for name, c := range map[string]struct{ publisher, subscriber, published, received string }{
		"plain": {"-w", "",
			`^Create topic: Square\nCreate writer for topic: Square color: BLUE\n(?s:.*)on_publication_matched\(\)(?s:.*)Square +BLUE` + at + `\[20\]\n`,
			`^Create topic: Square\nCreate reader for topic: Square\non_subscription_matched\(\).*\nSquare +BLUE` + at + `\[20\]\n`},
		"incompatible": {"-b", "-r", `on_offered_incompatible_qos\(\).* 11 \(Reliability\)`, `on_requested_incompatible_qos\(\)[^\[]*$`},
		"deadline":     {"-f 500 --write-period 900", "-f 500", `on_offered_deadline_missed\(\)`, `on_requested_deadline_missed\(\)`},
		"refused":      {"--ordered", "--coherent", `not supported: Presentation`, `not supported: Presentation`},
		"persistent":   {"-D p -k 0 -z 0", "-D t -k 0", ``, `^[^\[]*\[1\]\n.*\[2\]\n`},
		"durable":      {"-D l -k 0 -z 0", "-D l -k 0", ``, `^[^\[]*\[1\]\n.*\[2\]\n`},
		"color":        {"--num-instances 3", "-c BLUE1", ``, `matched\n(Square +BLUE1 .*\n)+$`},
		"comparison":   {"-z 0 --size-modulo 9", "-k 0 --cft shapesize>8", ``, `matched\n(.*\[9\]\n){2,}$`},
		"both filters": {"--num-instances 3 -z 0", "-k 0 -c BLUE2 --cft (shapesize=7)OR(shapesize=9)", ``, `matched\n(Square +BLUE2 .*\[[79]\]\n){2}$`},
		"bad filter":   {"", "--cft z=1", ``, `failed to create content filtered topic`},
		"ballast":      {"--additional-payload-size 9000 -x 2", "-x 2", ``, `\[20\] \{255\}\n`},
		"read":         {"--write-period 2000 -z 0 -D l", "-R -D l", ``, `\[1\]\n.*\[1\]\n`},
		"exit":         {"--num-iterations 9", "", ``, `BLUE +NOT_ALIVE_NO_WRITERS_INSTANCE_STATE\n`},
		"dispose":      {"--num-iterations 9 --num-topics 2 --final-instance-state d", "--num-topics 2", ``, `Square1 +BLUE +NOT_ALIVE_DISPOSED_INSTANCE_STATE\n`},
		"bad call":     {"-S", "-D x", `either -P or -S`, `want one of l, p, t, v`},
	} {
		t.Run(name, func(t *testing.T) {
			published, received := play(t, c.publisher, c.subscriber)
			for pattern, text := range map[string]string{c.published: published, c.received: received} {
				if !regexp.MustCompile(pattern).MatchString(text) {
					t.Errorf("no match for %s in:\n%s", pattern, text)
				}
			}
		})
	}
}
