# Confirmed faults of MXNet. docs/formats.md describes the entries, and docs/findings.md is generated from them.
format: 1
causes:
  last-workspace:
    source: src/operator/sequence_last-inl.h:228
    why: Without lengths, the backward pass reads them from a workspace that it never fills.
  bias-alone:
    source: src/operator/nn/dnnl/dnnl_fully_connected.cc:286
    why: With oneDNN, the bias's gradient is written only if the weight's is wanted too.
  selu-gradient:
    source: src/operator/mshadow_op.h:559
    why: For a negative input the gradient is lambda * (alpha + output). It should be lambda * alpha + output.
  rrelu-inputs:
    source: src/operator/leaky_relu-inl.h:468
    why: The backward pass is given two head gradients, and picks its inputs as if there were one.
  beta-alone:
    source: src/operator/nn/dnnl/dnnl_layer_norm.cc:201
    why: With oneDNN, which takes over once both dimensions reach 1,024, beta's gradient is written only if gamma's is wanted
      too.
failures:
  - case: nd.SequenceLast/square/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=1); x: float32 (92, 96); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/long-last/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=1); x: float32 (2, 4160); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/long-first/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=0); x: float32 (4160, 2); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/tall/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=0); x: float32 (196, 50); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/row/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=1); x: float32 (1, 8320); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/column/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=0); x: float32 (8320, 1); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/square-across/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=0); x: float32 (92, 96); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/long-last-across/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=0); x: float32 (2, 4160); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/long-first-across/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=1); x: float32 (4160, 2); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.SequenceLast/tall-across/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    call: 'nd.SequenceLast(x, axis=1); x: float32 (196, 50); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: last-workspace
  - case: nd.FullyConnected/large-output/square/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=96); x: float32 (92, 2); weight: float32 (96, 2); bias:
      float32 (96,); then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: nd.FullyConnected/large-output/long-last/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=4160); x: float32 (2, 2); weight: float32 (4160, 2);
      bias: float32 (4160,); then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: nd.FullyConnected/large-output/long-first-across/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=2); x: float32 (4160, 2); weight: float32 (2, 2); bias:
      float32 (2,); then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: nd.FullyConnected/large-output/tall-across/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=50); x: float32 (196, 2); weight: float32 (50, 2); bias:
      float32 (50,); then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: nd.FullyConnected/large-output/row/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=8320); x: float32 (1, 2); weight: float32 (8320, 2);
      bias: float32 (8320,); then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: gluon.nn.Dense/large-output/square/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'gluon.nn.Dense(96, in_units=x.shape[1])(x); x: float32 (92, 2); weight: float32 (96, 2); bias: float32 (96,); then
      the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: gluon.nn.Dense/large-output/long-last/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'gluon.nn.Dense(4160, in_units=x.shape[1])(x); x: float32 (2, 2); weight: float32 (4160, 2); bias: float32 (4160,);
      then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: gluon.nn.Dense/large-output/long-first-across/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'gluon.nn.Dense(2, in_units=x.shape[1])(x); x: float32 (4160, 2); weight: float32 (2, 2); bias: float32 (2,); then
      the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: gluon.nn.Dense/large-output/tall-across/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'gluon.nn.Dense(50, in_units=x.shape[1])(x); x: float32 (196, 2); weight: float32 (50, 2); bias: float32 (50,);
      then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: gluon.nn.Dense/large-output/row/backward-bias
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'gluon.nn.Dense(8320, in_units=x.shape[1])(x); x: float32 (1, 2); weight: float32 (8320, 2); bias: float32 (8320,);
      then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: bias-alone
  - case: nd.LeakyReLU/selu/vector/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'nd.LeakyReLU(x, act_type=''selu''); x: float32 (8320,); then the gradient of x'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: selu-gradient
  - case: nd.LeakyReLU/selu/vector/native/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    call: 'nd.LeakyReLU(x, act_type=''selu''); x: float32 (8320,); then the gradient of x'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cause: selu-gradient
  - case: nd.LeakyReLU/rrelu/vector/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    call: 'nd.LeakyReLU(x, act_type=''rrelu'', lower_bound=0.25, upper_bound=0.25); x: float32 (8320,); then the gradient
      of x'
    happens: a segmentation fault
    reproduced: a crash at 8,320 elements
    cause: rrelu-inputs
  - case: nd.LayerNorm/square/backward-beta
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 1114112
    call: 'nd.LayerNorm(x, gamma=gamma, beta=beta, axis=1, eps=0.25); x: float32 (1056, 1060); gamma: float32 (1060,); beta:
      float32 (1060,); then the gradient of beta'
    happens: a wrong gradient
    reproduced: wrong values at 1,114,112 elements
    cause: beta-alone
