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

env:
  STACK: production

jobs:
  preview:
    # Forks and Dependabot are not given the repository's secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm

      - run: npm ci

      # Without a command, this only installs the Pulumi CLI.
      - uses: pulumi/actions@v7

      - name: Preview
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          # For an identity that is bound to preview-role.yaml and nothing else.
          PREVIEW_KUBECONFIG: ${{ secrets.PREVIEW_KUBECONFIG }}
        run: |
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          (umask 077 && printenv PREVIEW_KUBECONFIG > "$KUBECONFIG")
          pulumi preview --stack "$STACK" --json > "$RUNNER_TEMP/preview.json"

      # This and the next step also run after a failure: a refusal is what reviewers most need to see.
      - name: Summarize
        if: ${{ !cancelled() }}
        run: npx --no knative-stack summary "$RUNNER_TEMP/preview.json" --fail-on-destructive > "$RUNNER_TEMP/summary.md"

      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          cd "$RUNNER_TEMP"
          [ -s summary.md ] || echo "The Knative preview did not run. See the log of the job." > summary.md
          export MARK="<!-- knative-stack summary: $STACK -->"
          { echo "$MARK"; cat summary.md; } > comment.md

          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id'
          ids=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours")
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@comment.md
          fi
