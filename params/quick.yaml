# The default: real size, with every inline check and a few cases of each family.
size: 2**32+65536
only:
  - "*/inline-*"
  - nd.zeros/vector
