name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the programs that serve as oracles
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y libfst-tools sctk sox ffmpeg graphviz libportaudio2
      - run: .ci/run
      - run: .venv/bin/python .ci/wheels.py microphone server

  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - name: Keep the line ends of the tests' files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --prefer-binary -e . pytest pytest-xdist
      - run: asr decode data/samples/seven.wav | grep SEVEN
      - run: .ci/quick-tests
