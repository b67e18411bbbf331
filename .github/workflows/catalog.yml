# Adds Knative's new releases to the catalog, and opens a pull request with them.
# It needs the repository setting "Allow GitHub Actions to create and approve pull requests". See docs/releasing.md.
name: Catalog

on:
  schedule:
    - cron: "17 6 * * 3"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write
  actions: write

jobs:
  catalog:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: npm ci
      - run: npm run catalog
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: catalog/new-releases
        run: |
          if git diff --quiet; then exit 0; fi
          title="Add Knative's new releases to the catalog"
          git switch --create "$BRANCH"
          git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" commit --all --message "$title"
          gh auth setup-git
          git push --force origin "$BRANCH"
          if [ -z "$(gh pr list --head "$BRANCH" --json number --jq '.[].number')" ]; then
            gh pr create --head "$BRANCH" --title "$title" --body 'For a new minor, follow "Adding a Knative release" in docs/contributing.md.'
          fi
          # A pull request that a workflow opens starts no other workflow by itself.
          gh workflow run ci.yml --ref "$BRANCH"
