#!/usr/bin/env bash
# The step of action.yml: previews, summarizes and comments. It fails only after the comment, as reviewers most need to see a refusal.
set -euo pipefail

if [ -n "$PULL_REQUEST" ] && [ "$IS_UNTRUSTED" = true ]; then
  echo "::notice::No Knative preview: forks and Dependabot are not given the repository's secrets."
  exit 0
fi

# The installed package is built, and a checkout of its repository is not.
command="$GITHUB_ACTION_PATH/dist/cli/main.js"
[ -f "$command" ] || (cd "$GITHUB_ACTION_PATH" && npm ci)

work=$(mktemp -d "$RUNNER_TEMP/knative-preview.XXXXXX")
trap 'rm -rf "$work"' EXIT

# A preview runs the pull request's code, which has no use for the token that comments.
token=$INPUT_GITHUB_TOKEN
unset INPUT_GITHUB_TOKEN
if [ -n "$INPUT_KUBECONFIG" ]; then
  printenv INPUT_KUBECONFIG >"$work/kubeconfig"
  export KUBECONFIG="$work/kubeconfig"
fi

failed=0
pulumi preview --stack "$INPUT_STACK" --json --show-sames >"$work/preview.json" || failed=1
flags=()
[ "$INPUT_FAIL_ON_DESTRUCTIVE" = false ] || flags=(--fail-on-destructive)
node "$command" summary "$work/preview.json" "${flags[@]}" >"$work/summary.md" || failed=1
[ -s "$work/summary.md" ] || echo "The Knative preview did not run. See the log of the job." >"$work/summary.md"
cat "$work/summary.md" >>"$GITHUB_STEP_SUMMARY"

if [ -n "$PULL_REQUEST" ]; then
  # Each stack of each project has a comment of its own.
  project=$([ "$INPUT_WORK_DIR" = . ] || echo "$INPUT_WORK_DIR ")
  MARK="<!-- knative-stack summary: $(printf %s "$project$INPUT_STACK" | tr -c '[:alnum:] ./_-' _) -->"
  # gh knows nothing of the runner's server, and would send the token to github.com. It reads GH_TOKEN for github.com
  # and ghe.com, and GH_ENTERPRISE_TOKEN for a GitHub Enterprise Server.
  export MARK GH_HOST="${GITHUB_SERVER_URL#*://}" GH_TOKEN="$token" GH_ENTERPRISE_TOKEN="$token"
  { echo "$MARK" && cat "$work/summary.md"; } >"$work/comment.md"
  issues="$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues"
  ours='.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .id'
  ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours")
  if [ -n "$ids" ]; then
    gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$work/comment.md"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$work/comment.md"
  fi
fi
exit "$failed"
