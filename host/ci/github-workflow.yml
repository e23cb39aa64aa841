# Copy this to .github/workflows/review.yml. OWNER/squad-mcp@COMMIT is where you keep squad-mcp.
# With a release's tag in place of COMMIT, the program is downloaded and not built.
name: Review
on: pull_request

permissions:
  contents: read
  pull-requests: write

# A slow review of an older commit must not overwrite the comment on a newer one.
concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # What the last review left open. It is kept outside the checkout, which the pull request can write.
      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/findings.json
          key: review-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: review-${{ github.event.pull_request.number }}-
      - uses: OWNER/squad-mcp@COMMIT
        with:
          request: ${{ github.event.pull_request.title }}
          findings-file: ${{ runner.temp }}/findings.json
        env:
          SQUAD_MCP_MODEL_ENDPOINT: ${{ vars.MODEL_ENDPOINT }}
          SQUAD_MCP_MODEL_DEPLOYMENT: ${{ vars.MODEL_NAME }}
          SQUAD_MCP_MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
          SQUAD_MCP_RUN_COST_CEILING_USD: "5"
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/findings.json
          key: review-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
