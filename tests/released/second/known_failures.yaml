# Failures of this build that do not turn a run red. `--accept` adds and drops entries.
format: 1
causes:
  repeat-gradient:
    source: src/operator/numpy/np_repeat_op.cc:44
    why: The operator is registered as having a gradient of zero.
failures:
- case: np.repeat/square/backward
  dtype: float32
  mxnet: '*'
  kinds: [wrong_value]
  from_size: any_size
  wrong_from: {'8832': 0}
  cause: repeat-gradient
  call: 'np.repeat(x, repeats=2, axis=1); x: float32 (92, 48); then the gradient of x'
  happens: 'wrong value at 0: got 0, expected -0.21875'
