# A tag such as v1.0.0 builds the tarball, attaches it to that tag's release and publishes it to npm. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  # The only job that runs the code of dependencies, so it has no right to write or to publish.
  tarball:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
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
      # npm accepts provenance only for a package that names the repository which built it.
      - name: Name this repository in package.json
        run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: .ci/pack "$GITHUB_REF_NAME" "$RUNNER_TEMP/release"
      - uses: actions/upload-artifact@v7
        with:
          name: tarball
          path: ${{ runner.temp }}/release/*.tgz
          if-no-files-found: error

  github:
    needs: tarball
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: tarball
      - name: Attach the tarball
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" ./*.tgz

  npm:
    needs: tarball
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    environment: npm
    permissions:
      # This token signs the provenance, and logs in to npm as a trusted publisher.
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: tarball
      - uses: actions/setup-node@v7
        with:
          # Trusted publishing needs npm 11.5.1, which Node 20 does not bring.
          node-version: 24
      - name: Publish the tarball
        env:
          # Only for the first release, as npm trusts a publisher only for a package that exists.
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            registry=$(npm config get registry)
            echo "//${registry#*://}:_authToken=\${NPM_TOKEN}" >>.npmrc
          fi
          tag=latest
          if [[ $GITHUB_REF_NAME == *-* ]]; then tag=next; fi
          npm publish ./*.tgz --provenance --access public --tag "$tag"
