# A tag such as v1.0.0 builds the tarball that users install, and attaches it to that tag's release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  tarball:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          # A test plans with an earlier commit of the package.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: npm ci
      - run: npm test
      - run: .ci/pack "$GITHUB_REF_NAME" "$RUNNER_TEMP/release"
      - name: Attach the tarball
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" "$RUNNER_TEMP"/release/*.tgz
