# Our small nightly check.
size: 2^14+64
only:
  - nd.sin/vector
  - np.repeat/square/backward
memory: 2GiB
seed: 010
timeout: 0:10:00
slices: never
out: runs
known_failures: known_failures.yaml
checks: checks.py
