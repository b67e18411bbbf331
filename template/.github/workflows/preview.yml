# Tests and previews each pull request, and keeps one comment on it up to date. README.md names the two secrets.
name: Knative preview

on: pull_request

permissions:
  contents: read
  pull-requests: write

# A newer push cancels the run before it, so an old preview never overwrites a newer one.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  preview:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: npm ci
      - run: npm test
      - uses: ./node_modules/knative-stack
        with: { stack: dev, kubeconfig: "${{ secrets.PREVIEW_KUBECONFIG }}" }
        env: { PULUMI_ACCESS_TOKEN: "${{ secrets.PULUMI_ACCESS_TOKEN }}" }
