# Short commands over the CMake presets. docs/building.md describes them and their variables.

PRESET ?= release
JOBS ?= $(shell nproc)
# The one that sees Debian's python3-matplotlib.
PYTHON ?= /usr/bin/python3

BUILD = cmake --build --preset $(PRESET) --parallel $(JOBS)

.PHONY: build run test bench bench-headlines bench-million bench-models soak fuzz
.PHONY: package reference format clean configure

build: configure
	$(BUILD) --target netpark-cli examples/all bench/all

run: configure
	$(BUILD) --target netpark-cli
	build/$(PRESET)/bin/netpark gateway

test: configure
	$(BUILD)
	ctest --preset $(PRESET) --parallel $(JOBS) $(CTEST_ARGS)

bench: override PRESET = release
bench: configure
	$(BUILD) --target bench
	bench/run $(BENCH_ARGS)

bench-headlines: override PRESET = release
bench-headlines: configure
	@scripts/install-deps python3-matplotlib
	$(BUILD) --target bench
	$(PYTHON) bench/headlines $(BENCH_ARGS)

bench-million: override PRESET = release
bench-million: configure
	$(BUILD) --target netpark-cli
	bench/million $(BENCH_ARGS)

bench-models: override PRESET = release
bench-models: configure
	@scripts/install-deps python3-matplotlib
	$(BUILD) --target netpark-cli models-echo
	$(PYTHON) bench/models $(BENCH_ARGS)

SOAK_MINUTES ?= 20
soak: configure
	@scripts/install-deps nats-server
	$(BUILD) --target netpark-cli bench-server
	bench/soak --build-dir build/$(PRESET) --minutes $(SOAK_MINUTES)

FUZZ_SECONDS ?= 30
fuzz: override PRESET = fuzz
fuzz: configure
	$(BUILD) --target fuzzers
	for fuzzer in build/fuzz/fuzzers/*; do \
	  corpus=build/fuzz/corpus/$${fuzzer##*/}; mkdir -p $$corpus; \
	  $$fuzzer -max_total_time=$(FUZZ_SECONDS) -dict=tests/fuzz/words.dict \
	    -len_control=0 -max_len=1000 -artifact_prefix=build/fuzz/ $$corpus || exit; \
	done

package: override PRESET = release
package: configure
	@scripts/install-deps dpkg-dev file
	$(BUILD) --target deb

reference:
	@scripts/install-deps doxygen
	doxygen tools/reference/Doxyfile
	@echo "Open build/reference/index.html"

format:
	scripts/list-sources | xargs clang-format-19 -i

clean:
	rm -rf build

configure:
	@scripts/install-deps
	cmake --preset $(PRESET) --log-level=NOTICE $(CMAKE_ARGS)
