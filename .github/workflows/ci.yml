name: CI

on:
  pull_request:
  workflow_dispatch:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          # Tests install with earlier commits of the package.
          fetch-depth: 0
      - uses: actions/setup-node@v7
        with:
          node-version: 20
          cache: npm
      - uses: actions/setup-go@v7
        with:
          go-version: stable
          cache: false
      - uses: mamba-org/setup-micromamba@v3
      - name: Cache the sandbox's tools
        uses: actions/cache@v6
        with:
          path: ~/.cache/knative-stack/tools
          key: tools-${{ hashFiles('test/sandbox/tool*.ts', 'test/sandbox/go/**') }}
      - name: Let the sandbox make its namespaces without root
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
