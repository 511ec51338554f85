name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  container:
    name: In the container, on x86-64
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: make docker

  native:
    name: Natively, on arm64
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Let bubblewrap make namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test
      - name: Check the games
        run: |
          .venv/bin/asmlab check game25 --format github
          .venv/bin/asmlab check twentyone --format github

  lowest:
    name: On the lowest declared versions
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - name: Let bubblewrap make namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make setup .venv/has-browser-tools
      - run: scripts/browser .venv/bin/python
      - run: .venv/bin/invoke lowest

  everything:
    name: Every rubric variant and sample
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: make setup
      - run: .venv/bin/pytest -n auto tests/assignments tests/check tests/memory tests/replay
        env:
          ASMLAB_ALL_CASES: "1"

  wheels:
    name: The two wheels, with no binutils or QEMU
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y --no-install-recommends make ca-certificates
      - run: make portable
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          retention-days: 1

  laptops:
    name: From the wheels, on ${{ matrix.os }} with Python ${{ matrix.python }}
    needs: wheels
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.10", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: python -m pip install dist/*.whl hypothesis
      - run: asmlab doctor
      - run: pytest tests/portable
