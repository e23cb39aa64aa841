#!/usr/bin/env bash
# The GitHub Action's one step. It exits as the review does, whatever becomes of the comment.
set -uo pipefail

readonly MARK='<!-- squad-mcp review -->'
# GitHub takes 65,536 characters.
readonly COMMENT_CHARS=60000

binary=${REVIEW_BINARY:-$RUNNER_TEMP/squad-mcp/bin/squad-mcp}
work=$(mktemp -d "$RUNNER_TEMP/review.XXXXXX") || exit 1
touch "$work/record" "$work/outputs"
# By default the store is in the checkout, where the pull request could have put one.
export SQUAD_MCP_RUN_STATE_DIR=${SQUAD_MCP_RUN_STATE_DIR:-$work/store}

review() {
  local flags=(--format github "--head=$REVIEW_HEAD")
  [ -z "$REVIEW_BASE" ] || flags+=("--base=$REVIEW_BASE")
  [ -z "$REVIEW_REQUEST" ] || flags+=("--request=$REVIEW_REQUEST")
  [ -z "$REVIEW_SEATS" ] || flags+=("--seat=$REVIEW_SEATS")
  [ "$REVIEW_ALLOW_CONDITIONS" != true ] || flags+=(--allow-conditions)
  [ ! -e "$REVIEW_FINDINGS_FILE" ] || flags+=("--since=$(realpath -- "$REVIEW_FINDINGS_FILE")")
  GITHUB_STEP_SUMMARY=$work/record GITHUB_OUTPUT=$work/outputs "$binary" review "${flags[@]}" </dev/null
}

# A finished review is printed again from the store, with no call. One with no verdict gets no file: uploading
# an empty list would close the alerts that are open.
write_sarif() {
  if [ -n "$REVIEW_SARIF_FILE" ] && grep -q '^verdict=.' "$work/outputs"; then
    "$binary" review --resume "$(sed -n 's/^run-id=//p' "$work/outputs")" --format sarif </dev/null >"$REVIEW_SARIF_FILE"
  fi
}

# A review with no verdict still lists what it was to follow up. One that never started leaves the file as it is.
write_findings() {
  local run
  run=$(sed -n 's/^run-id=//p' "$work/outputs")
  if [ -n "$REVIEW_FINDINGS_FILE" ] && [ -n "$run" ]; then
    "$binary" runs export "$run" --format json >"$work/findings" && mv -- "$work/findings" "$REVIEW_FINDINGS_FILE"
  fi
}

# The token is kept off the command line, where other processes could read it.
github() {
  local method=$1 path=$2
  shift 2
  curl --silent --show-error --fail --max-time 60 --request "$method" --header 'Accept: application/vnd.github+json' \
    --header @<(printf 'Authorization: Bearer %s\n' "$REVIEW_TOKEN") "$@" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$path"
}

# Anyone can type the mark, so the author must match too.
own_comment() {
  local page=1 comments id
  while true; do
    comments=$(github GET "issues/$REVIEW_PULL_REQUEST/comments?per_page=100&page=$page") || return 1
    id=$(jq -r --arg mark "$MARK" --arg author "$REVIEW_COMMENT_AUTHOR" \
      'map(select(.user.login == $author and (.body | startswith($mark))))[0].id // empty' <<<"$comments") || return 1
    if [ -n "$id" ] || [ "$(jq length <<<"$comments")" -lt 100 ]; then
      echo "$id"
      return
    fi
    page=$((page + 1))
  done
}

# A long record is cut at the end of a line, so that no span of code is left open over a model's words.
comment() {
  local id method=POST path=issues/$REVIEW_PULL_REQUEST/comments
  id=$(own_comment) || return 1
  [ -z "$id" ] || { method=PATCH path=issues/comments/$id; }
  jq --raw-input --slurp --arg mark "$MARK" --argjson most "$COMMENT_CHARS" '
    if length > $most then (.[:$most] | split("\n")[:-1] | join("\n")) + "\n\nThe rest is in the summary of the job." else . end
    | {body: ($mark + "\n" + .)}' "$work/record" >"$work/body" || return 1
  github "$method" "$path" --header 'Content-Type: application/json' --data-binary "@$work/body" >/dev/null
}

review
status=$?
# An earlier Go must not be left standing by a review that never ran.
[ -s "$work/record" ] || printf '# Review\n\n**No verdict.** The review did not run; the log of the job says why.\n' >"$work/record"
cat "$work/record" >>"$GITHUB_STEP_SUMMARY"
cat "$work/outputs" >>"$GITHUB_OUTPUT"
write_sarif
write_findings
if [ -n "$REVIEW_TOKEN" ] && [ -n "$REVIEW_PULL_REQUEST" ] && ! comment; then
  echo '::warning::The comment could not be written. The token needs "pull-requests: write", which a fork never has.'
fi
exit "$status"
