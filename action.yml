name: Knative preview
description: Previews a Pulumi stack, and keeps one comment on the pull request that says what changes in Knative. The runner needs Node and the GitHub CLI.

inputs:
  stack:
    description: The Pulumi stack to preview.
    required: true
  kubeconfig:
    description: The text of a kubeconfig for an identity that has only the role of `knative-stack role`. Left out, the job's own is used.
  work-dir:
    description: The folder of the Pulumi project.
    default: "."
  fail-on-destructive:
    description: Whether a destructive change fails the job.
    default: "true"
  github-token:
    description: The token of a workflow or an app that may write comments on pull requests.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # Without a command, this only installs the Pulumi CLI.
    - uses: pulumi/actions@v7

    - shell: bash
      working-directory: ${{ inputs.work-dir }}
      # The inputs pass through the environment, so that none is read as code.
      env:
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_KUBECONFIG: ${{ inputs.kubeconfig }}
        INPUT_WORK_DIR: ${{ inputs.work-dir }}
        INPUT_FAIL_ON_DESTRUCTIVE: ${{ inputs.fail-on-destructive }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        IS_UNTRUSTED: ${{ github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]' }}
      run: bash "$GITHUB_ACTION_PATH/action.sh"
