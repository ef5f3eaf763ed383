# Every case at real size, on slices alone. A pass is a spot check, and a case that slices cannot judge is not run.
size: 2**32+65536
only: "*"
slices: only
memory: 4GiB
