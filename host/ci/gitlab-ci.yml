# Add this to .gitlab-ci.yml. Set these as CI/CD variables: SQUAD_REPOSITORY, the git address at which you keep squad-mcp;
# SQUAD_MCP_MODEL_ENDPOINT; SQUAD_MCP_MODEL_DEPLOYMENT; and, masked, SQUAD_MCP_MODEL_API_KEY.
review:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    SQUAD_MCP_RUN_COST_CEILING_USD: "5"
  before_script:
    # Cargo obeys the files of the folder that it runs in, so that must not be the merge request's.
    - (cd / && cargo install --locked --git "$SQUAD_REPOSITORY" squad-mcp)
  script:
    - set -o pipefail
    - export SQUAD_MCP_RUN_STATE_DIR="$(mktemp -d)"
    - squad-mcp review --base="$CI_MERGE_REQUEST_DIFF_BASE_SHA" --head=HEAD --request="$CI_MERGE_REQUEST_TITLE" </dev/null | tee review.md
  # Go-With-Conditions shows as a warning. Stop, and a review with no verdict, fail.
  allow_failure:
    exit_codes: 4
  artifacts:
    when: always
    expose_as: Review
    paths: [review.md]
