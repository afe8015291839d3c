name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        stages: [format tidy separate workflow, release, asan, tsan, gcc, windows, macos freebsd]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/netpark-ci
          key: linux-${{ matrix.stages }}-${{ github.sha }}
          restore-keys: linux-${{ matrix.stages }}-
      - run: .ci/run ${{ matrix.stages }}

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: brew install llvm ninja boost cli11 googletest nlohmann-json openssl@3 simdjson
      - name: Configure
        run: >-
          CXX="$(brew --prefix llvm)/bin/clang++"
          cmake --preset release
      - run: cmake --build --preset release
      - run: ctest --preset release --parallel 3 --label-exclude packaging

  windows:
    runs-on: windows-2022
    timeout-minutes: 60
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: CLANG64
          pacboy: clang:p cmake:p ninja:p cli11:p gtest:p nlohmann-json:p openssl:p simdjson:p zlib:p
      - run: CXX=clang++ cmake --preset release
      - run: cmake --build --preset release
      - run: ctest --preset release --parallel 4 --label-exclude packaging
