name: scopehooks audit
description: Show whose change each file of a pull request is, and annotate what crossed the line.
branding: {icon: shield, color: blue}

inputs:
  range:
    description: The commits to audit, as git log takes them. By default, the pull request's.
    default: ""
  fail-on:
    description: "The verdict from which the step fails: violation, review, unchecked or never."
    default: violation
  remote:
    description: Where to fetch manifests and the team's claims from. By default, the pull request's repository and its fork.
    default: ""

outputs:
  report:
    description: The path of the audit as one HTML page.
    value: ${{ steps.audit.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with: {python-version: "3.15", update-environment: false}
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: '"$PYTHON" -m pip install --quiet --target "$RUNNER_TEMP/scopehooks" "$GITHUB_ACTION_PATH"'
    - id: audit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        RANGE: ${{ inputs.range }}
        FAIL_ON: ${{ inputs.fail-on }}
        REMOTE: ${{ inputs.remote }}
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        NUMBER: ${{ github.event.pull_request.number }}
        FORK: ${{ github.event.pull_request.head.repo.fork && github.event.pull_request.head.repo.clone_url || '' }}
      run: |
        # -P, so that no module of the repository under audit is imported.
        scopehooks() { PYTHONPATH=$RUNNER_TEMP/scopehooks "$PYTHON" -P -m scopehooks "$@"; }
        if [ -z "$RANGE$BASE" ]; then
          echo '::error::This is not a pull request, so give the range input.'
          exit 2
        fi
        # No fetch may end the step: with `persist-credentials: false`, the checkout may already have all it needs.
        export GIT_TERMINAL_PROMPT=0
        fetch() { git fetch --quiet --no-tags --no-recurse-submodules "$@"; }
        has() { git cat-file -e "$1^{commit}" 2>/dev/null; }
        wanted=()
        [ -n "$RANGE" ] || wanted=("$BASE" "$HEAD")
        for commit in ${BASE:+"$BASE" "$HEAD"}; do
          has "$commit" || fetch origin "$commit" || { [ -n "$NUMBER" ] && fetch origin "refs/pull/$NUMBER/head"; } || true
          has "$commit" || [ -z "$FORK" ] || fetch "$FORK" "$commit" || true
        done
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          fetch --unshallow origin ${BASE:+"$BASE" "$HEAD"} ${RANGE:+'+refs/heads/*:refs/remotes/origin/*'} ||
            echo '::warning::The checkout is shallow and could not be deepened. Check out with fetch-depth: 0.'
        fi
        for commit in "${wanted[@]}"; do
          if ! has "$commit"; then
            echo "::error::Commit $commit is not in the checkout and could not be fetched. Check out the pull request with fetch-depth: 0."
            exit 3
          fi
        done
        if [ -n "$FORK" ] && [ -z "$REMOTE" ]; then
          scopehooks sync --fetch-only "$FORK" || echo '::warning::Manifests could not be fetched from the fork.'
        fi
        # Last, because the remote's manifest stays where two differ.
        scopehooks sync --fetch-only "${REMOTE:-origin}" ||
          echo "::warning::Manifests or the team's claims could not be fetched, so commits are judged without them."
        # Whatever the pull request's own config says about `team`. Most repositories have no such ref.
        fetch "${REMOTE:-origin}" +refs/scopehooks/claims:refs/scopehooks/team 2>/dev/null || true
        commits=()  # xargs reads quotes as a shell does, and runs nothing in them
        while IFS= read -r word; do commits+=("$word"); done < <(xargs printf '%s\n' <<<"${RANGE:-$BASE..$HEAD}")
        report=$RUNNER_TEMP/scopehooks-audit.html
        scopehooks audit --fail-on never --format html "${commits[@]}" >"$report"
        echo "report=$report" >>"$GITHUB_OUTPUT"
        # Indented, so that Markdown shows it as text.
        scopehooks audit --fail-on never --oneline --flagged "${commits[@]}" | sed -n '1,2000s/^/    /p' >>"$GITHUB_STEP_SUMMARY"
        scopehooks audit --fail-on "$FAIL_ON" --format github "${commits[@]}"
