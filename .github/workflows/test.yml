name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  # Without the outside programs, so their tests are skipped.
  portability:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        include:
          - { system: macos-15-intel, python: "3.13" }
          - { system: ubuntu-24.04-arm, python: "3.13" }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install and set up, in the system's own shell
        run: uvx --from . carryover setup --yes --no-import
      - run: uv run --frozen --all-extras pytest --numprocesses auto
