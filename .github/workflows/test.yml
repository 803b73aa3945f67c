name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python -m pip install -e '.[test,lint]'
      - run: |
          ruff check .
          ruff format --check .
          mypy
          lint-imports --no-cache
          shellcheck hooks/* .ci/run docs/*.sh

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      # The tests' own scripts need these. The hooks still run in the system's /bin/sh.
      - if: runner.os == 'macOS'
        run: |
          brew install bash coreutils gnu-sed
          for package in coreutils gnu-sed; do
            echo "$(brew --prefix "$package")/libexec/gnubin" >> "$GITHUB_PATH"
          done
      - run: python -m pip install -e '.[test]'
      - run: python -m pytest -n auto
