# Copy to .github/workflows/. It previews each pull request and keeps one comment on it up to date.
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
      - uses: ./node_modules/knative-stack
        with: { stack: production, kubeconfig: "${{ secrets.PREVIEW_KUBECONFIG }}" }
        env: { PULUMI_ACCESS_TOKEN: "${{ secrets.PULUMI_ACCESS_TOKEN }}" }
