size: 2**14+64
large_x: 400
small_y: 50
only: [nd.sin, np.repeat/square, np.repeat/square/backward]
memory: 2GiB
seed: 7
timeout: 120
time_limit: 600
inputs: aliased
out: runs
keep: 5
known_failures: known_failures.yaml
scheduler:
resume:
