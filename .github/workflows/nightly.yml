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
        description: The worker's budget
        default: 4GiB
      time_limit:
        description: Seconds for the run, spent breadth first
        default: "19800"

permissions:
  contents: read

# Two runs at once would each save an archive that lacks the other.
concurrency: nightly-archive

jobs:
  report:
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - name: Install
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq libgomp1 libquadmath0
          uv sync --locked --no-dev

      - name: Restore the archive
        uses: actions/cache/restore@v4
        with:
          path: archive
          key: archive-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: archive-

      - name: Run
        timeout-minutes: 345
        env:
          SIZE: ${{ inputs.size || '2**32+65536' }}
          LARGE_X: ${{ inputs.large_x }}
          SMALL_Y: ${{ inputs.small_y || '50' }}
          ONLY: ${{ inputs.only || '*' }}
          MEMORY: ${{ inputs.memory || '4GiB' }}
          TIME_LIMIT: ${{ inputs.time_limit || '19800' }}
        run: |
          rm -rf archive/latest  # so that a run which cannot start does not publish last night's summary
          uv run --no-dev run_report.py --params nightly --out archive --keep 30 \
            --size "$SIZE" --small-y "$SMALL_Y" ${LARGE_X:+--large-x "$LARGE_X"} \
            --only "$ONLY" --memory "$MEMORY" --time-limit "$TIME_LIMIT"

      - name: Publish the summary
        if: always()
        run: |
          if [ -f archive/latest/summary.md ]; then cat archive/latest/summary.md >> "$GITHUB_STEP_SUMMARY"; fi

      - name: Save the archive
        if: always()
        uses: actions/cache/save@v4
        with:
          path: archive
          key: archive-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Upload the archive
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: large-tensor-reports
          path: archive
