# demo, test and generate need only Go.
# interop and bench also need Linux and these Debian packages:
PEER_PACKAGES = g++ pkgconf cyclonedds-dev cyclonedds-tools libfastrtps-dev libfastcdr-dev fastddsgen iproute2 nats-server nftables openssl tshark chromium

ISOLATE = $(CURDIR)/interop/isolate

.PHONY: demo test test-arm generate interop interop-ros bench bench-wide bench-codec peers peer-packages

demo: export ZDDS_DISCOVERY = localhost
demo:
	go generate ./examples/hello
	go build -o bin/ ./examples/hello/publisher ./examples/hello/subscriber
	bin/publisher & bin/subscriber && wait $$!

test:
	go test $(ARGS) ./...

# The codecs, the system calls and a short part of the runtime, as arm and arm64 under Debian's qemu-user.
# Under qemu 7.2 the test of batches on the system's sockets fails on any architecture, amd64 too.
ARM_RUNTIME_TESTS = Example|Contract|Loopback|EveryWayToWait|BadLinks|LargeSample|Loan|AllocatesNothing|WaysToTake|Deadline|Ownership|StateAfterAnOutage|TypesEvolve
test-arm:
	set -e; for target in arm:qemu-arm arm64:qemu-aarch64; do \
		test="env GOARCH=$${target%:*} go test -exec $${target#*:} -short -vet off"; \
		$$test ./xtypes/cdr ./xtypes/dynamic ./golden ./runtime/internal/wire ./runtime/internal/clock; \
		$$test -run '$(ARM_RUNTIME_TESTS)' -skip Contract/system_UDP/batches ./runtime/dds ./runtime/internal/transport; \
	done

generate:
	go generate -tags interop ./...

# The tests mostly wait, so more run at once than there are cores.
interop: peers bin/.mcapreader/node_modules
	go test -tags interop -exec $(ISOLATE) -count 1 -parallel 6 ./interop/... $(ARGS)

# Real ROS 2 nodes. ROS is the setup files of installations that have both RMWs.
ROS = $(wildcard /opt/ros/*/setup.sh)
interop-ros:
	@test -n "$(ROS)" || { echo "No ROS 2 is under /opt/ros. Run: make interop-ros ROS='PATH/setup.sh ...'" >&2; exit 1; }
	go mod download
	INTEROP_ROS="$(ROS)" go test -tags interop -exec $(ISOLATE) -count 1 -timeout 30m -run RealROS ./interop $(ARGS)

bench: peers
	go run -tags interop -exec $(ISOLATE) ./interop/bench $(ARGS)

bench-wide: peers
	go run -tags interop -exec $(ISOLATE) ./interop/bench --wide $(ARGS)

bench-codec: peers
	go run ./interop/codecbench $(ARGS)

# Modules are fetched here because the namespace reaches no network.
peers:
	@for p in $(PEER_PACKAGES); do \
		dpkg-query --show --showformat '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || \
		{ echo "$$p is missing. Run: apt-get install $(PEER_PACKAGES)" >&2; exit 1; }; \
	done
	go mod download

# An MCAP reader that is not ours. It needs Node.js and npm. The dot keeps Go and the tests of the docs out of its files.
bin/.mcapreader/node_modules: interop/testdata/mcapreader/package-lock.json
	mkdir -p $(@D)
	cp $(<D)/package*.json $(@D)
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund

peer-packages:
	@echo $(PEER_PACKAGES)
