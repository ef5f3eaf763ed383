# Every case at real size. Add time_limit to fit a night: each night then takes up what the archive knows least.
size: 2**32+65536
only: "*"
