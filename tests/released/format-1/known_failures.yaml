format: 1
causes:
  repeat-gradient:
    source: src/operator/numpy/np_repeat_op.cc:44
    why: The operator is registered as having a gradient of zero.
failures:
  - case: np.repeat/square/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: np.repeat(x, repeats=2, axis=1)
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: repeat-gradient
  - case: np.random.exponential/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    by_chance: true
