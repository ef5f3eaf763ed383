name: Nightly large-tensor report

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      size:
        description: The fewest elements in a case
        default: "2**32+65536"
      large_x:
        description: Rows of the tall layout (empty scales with the size)
      small_y:
        description: Columns of the tall layout
        default: "50"
      only:
        description: Families, operators or case ids, with commas between them
        default: "*"
      memory:
        description: The workers' budget
        default: 4GiB
      time_limit:
        description: Seconds for the run, at most 19800 (empty is 3300 in a private repository, and else 19800)

permissions:
  contents: read
  actions: read

# Two runs at once would each upload an archive that lacks the other.
concurrency: nightly-archive

jobs:
  report:
    runs-on: ubuntu-24.04
    timeout-minutes: 358
    outputs:
      artifact: ${{ steps.upload.outputs.artifact-id }}
    env:
      # On GitHub's free plan, private repositories have 2,000 minutes a month between them. Public ones have no limit.
      TIME_LIMIT: ${{ inputs.time_limit || (github.event.repository.private && '3300' || '19800') }}
    steps:
      - name: Refuse a time limit that the job would not live to see
        run: '[ "$TIME_LIMIT" -le 19800 ] || { echo "::error::time_limit must be a number of seconds up to 19800"; exit 2; }'
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - name: Install
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq libgomp1 libquadmath0
          uv sync --locked --no-dev

      # Each night's artifact holds the whole archive, and lasts 90 days. If it cannot be had, the job stops here.
      - name: Restore the archive
        id: restore
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          last=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=large-tensor-reports&per_page=100" --jq '
            [.artifacts[] | select((.expired | not) and .workflow_run.head_branch == env.GITHUB_REF_NAME
              and .workflow_run.head_repository_id == .workflow_run.repository_id)]
            | max_by(.created_at) | .workflow_run.id // empty')
          if [ -n "$last" ]; then gh run download "$last" --name large-tensor-reports --dir archive; fi
          touch restored

      - name: Run
        timeout-minutes: 345
        env:
          SIZE: ${{ inputs.size || '2**32+65536' }}
          LARGE_X: ${{ inputs.large_x }}
          SMALL_Y: ${{ inputs.small_y || '50' }}
          ONLY: ${{ inputs.only || '*' }}
          MEMORY: ${{ inputs.memory || '4GiB' }}
        # With exec, a cancelled step's signal reaches the program.
        run: |
          exec .venv/bin/python run_report.py --params nightly --out archive --keep 30 \
            --size "$SIZE" --small-y "$SMALL_Y" ${LARGE_X:+--large-x "$LARGE_X"} \
            --only "$ONLY" --memory "$MEMORY" --time-limit "$TIME_LIMIT"

      # A cancelled step is killed 10 seconds after its signal, which can be too soon. Later steps get 5 minutes.
      - name: Write the report, if the run was killed first
        if: (cancelled() || failure()) && steps.restore.outcome == 'success'
        run: |
          if [ -d archive ] && [ -n "$(find archive -name local.json -newer restored)" ] && ! [ archive/index.html -nt restored ]; then
            .venv/bin/python run_report.py --report --out archive --keep 30
          fi

      - name: Publish the summary, if it is tonight's
        if: always() && steps.restore.outcome == 'success'
        run: |
          if [ archive/latest/summary.md -nt restored ]; then cat archive/latest/summary.md >> "$GITHUB_STEP_SUMMARY"; fi

      - name: Upload the archive
        id: upload
        if: always() && steps.restore.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: large-tensor-reports
          path: archive
          retention-days: 90
          overwrite: true

  # The free plan stores 500 MB. This is a job of its own, so that the code under test never holds a token that can delete.
  tidy:
    needs: report
    if: always() && needs.report.outputs.artifact
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - name: Delete all but this branch's three newest copies of the archive
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          older=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=large-tensor-reports&per_page=100" --jq '
            [.artifacts[] | select((.expired | not) and .workflow_run.head_branch == env.GITHUB_REF_NAME
              and .workflow_run.head_repository_id == .workflow_run.repository_id)]
            | sort_by(.created_at) | .[:-3][] | .id')
          for id in $older; do gh api --method DELETE "repos/$GITHUB_REPOSITORY/actions/artifacts/$id"; done
