# Every case at real size. Add time_limit to fit a night: the time is spent breadth first, and --resume goes on.
size: 2**32+65536
only: "*"
