name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: python -m pip install maturin==1.16.0
      - run: scripts/package dist
      - name: Check the tarball's version and its hooks
        run: |
          tar -xzf dist/*.tar.gz
          PATH=$(echo "$PWD"/sage-verify-*):$PATH
          test "$(sage-verify --version)" = "sage-verify ${GITHUB_REF_NAME#v}"
          git init smoke
          cd smoke
          sage-verify install --git-hook
          sage-verify doctor
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            dist/*.tar.gz
            dist/*.whl
          if-no-files-found: error

  test-packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "20"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      # The client runs in a network namespace of its own.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test-packages

  publish:
    needs: [package, test-packages]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
