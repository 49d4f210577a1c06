name: crucible
description: Measure a project's claims, and fail if one has lost standing.
branding:
  icon: check-circle
  color: orange

inputs:
  thesis:
    description: The thesis file.
    default: crucible.toml
  against:
    description: The branch whose baseline counts. By default, a pull request's base; elsewhere the checkout's own.
    default: ${{ github.base_ref }}
  allow-accepted:
    description: Set to "true" to pass what the pull request accepted with a reason.
    default: "false"
  report:
    description: Where to write a report, such as crucible-report.html.
    default: ""
  extras:
    description: Extras to install, such as "judge".
    default: ""
  python:
    description: The Python, 3.11 or newer, to install crucible into. Python sources run in it too.
    default: python

runs:
  using: composite
  steps:
    - name: Install crucible
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -m pip install --quiet "${GITHUB_ACTION_PATH}${EXTRAS:+[$EXTRAS]}"

    - name: Check the claims
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        THESIS: ${{ inputs.thesis }}
        AGAINST: ${{ inputs.against }}
        ALLOW_ACCEPTED: ${{ inputs.allow-accepted }}
        REPORT: ${{ inputs.report }}
      run: |
        words=(check)
        if [ -n "$AGAINST" ]; then
          fetch=(fetch --quiet --no-tags)
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then fetch+=(--depth=1); fi
          git "${fetch[@]}" origin "+refs/heads/$AGAINST:refs/remotes/origin/$AGAINST"
          words+=(--against "refs/remotes/origin/$AGAINST")
          if [ "$ALLOW_ACCEPTED" = true ]; then words+=(--allow-accepted); fi
        fi
        if [ -n "$REPORT" ]; then words+=(--report "$REPORT"); fi
        # -P keeps a crucible.py in the checkout from standing in for the gate.
        "$PYTHON" -P -m crucible "${words[@]}" -- "$THESIS"
