# Every case, small. It tests the checks themselves, and verifies nothing about large tensors.
size: 8320
only: "*"
