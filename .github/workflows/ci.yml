name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "20"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v4
        with:
          path: .tools
          key: tools-${{ runner.os }}-${{ steps.python.outputs.python-version }}-${{ hashFiles('scripts/tools', 'scripts/*-tools.txt') }}
      # The tests of a full disk mount a small one, in a user namespace.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "20"
      # The stories type GNU's spellings.
      - if: runner.os == 'macOS'
        run: |
          brew install bash coreutils findutils gnu-sed
          for tools in coreutils findutils gnu-sed; do
            echo "$(brew --prefix "$tools")/libexec/gnubin" >>"$GITHUB_PATH"
          done
      - if: runner.os == 'macOS'
        run: scripts/test --locked --no-fail-fast
      # The tests that drive the programs need a Unix.
      - if: runner.os == 'Windows'
        run: cargo test --workspace --locked --no-fail-fast
      - run: cargo install --locked --debug --path .
      - name: Install the hooks in a fresh repo, and check them
        working-directory: ${{ runner.temp }}
        run: |
          git init smoke
          cd smoke
          sage-verify install --git-hook
          sage-verify doctor
          sage-verify uninstall --git-hook
          test -z "$(git status --porcelain)"
