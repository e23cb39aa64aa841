name: squad-mcp review
description: Review a pull request, annotate its lines, and keep one comment with the verdict.

inputs:
  base:
    description: What the change is compared with.
    default: ${{ github.event.pull_request.base.sha }}
  head:
    description: The change's last commit.
    default: ${{ github.event.pull_request.head.sha || github.sha }}
  request:
    description: What the change is meant to do, or what to look at.
    default: ""
  seats:
    description: Roles to sit in place of the built-in ones, separated by commas. Those of the base's squad.yml always sit.
    default: ""
  allow-conditions:
    description: Whether Go-With-Conditions passes.
    default: "false"
  sarif-file:
    description: Where to write the findings as SARIF, if they are wanted.
    default: ""
  findings-file:
    description: The JSON of the last review. If it is there, its open findings are followed up. This review's then replaces it.
    default: ""
  token:
    description: For the comment, which needs `pull-requests` to be writable. With none, there is no comment.
    default: ${{ github.token }}
  comment-author:
    description: The login of the token's owner. Only a comment of theirs is replaced.
    default: github-actions[bot]
  binary:
    description: The path of a squad-mcp that is installed already. With none, it is downloaded or built.
    default: ""

outputs:
  verdict:
    description: Go, Go-With-Conditions or Stop; empty if there is no verdict.
    value: ${{ steps.review.outputs.verdict }}

runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/host/ci/install.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}

    # Inputs reach the script as variables, and so are never part of a command.
    - id: review
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/host/ci/review.sh"
      env:
        REVIEW_BINARY: ${{ inputs.binary }}
        REVIEW_BASE: ${{ inputs.base }}
        REVIEW_HEAD: ${{ inputs.head }}
        REVIEW_REQUEST: ${{ inputs.request }}
        REVIEW_SEATS: ${{ inputs.seats }}
        REVIEW_ALLOW_CONDITIONS: ${{ inputs.allow-conditions }}
        REVIEW_SARIF_FILE: ${{ inputs.sarif-file }}
        REVIEW_FINDINGS_FILE: ${{ inputs.findings-file }}
        REVIEW_TOKEN: ${{ inputs.token }}
        REVIEW_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        REVIEW_PULL_REQUEST: ${{ github.event.pull_request.number }}
