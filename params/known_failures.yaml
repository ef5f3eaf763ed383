# Confirmed faults of MXNet. docs/formats.md describes the entries, and docs/findings.md is generated from them.
format: 1
causes:
  fmod-gradient:
    source: src/operator/numpy/np_elemwise_broadcast_op_extended_sec.cc:121
    why: The divisor's gradient is that of `mod`, which rounds the quotient down where `fmod` rounds it toward zero.
  arctan2-reflected:
    source: src/operator/numpy/np_elemwise_broadcast_op_extended.cc:254
    why: With a scalar first, the gradient's formula is given its two arguments the wrong way round.
  repeat-gradient:
    source: src/operator/numpy/np_repeat_op.cc:44
    why: The operator is registered as having a gradient of zero.
  rot90-gradient:
    source: src/operator/numpy/np_matrix_op.cc:1307
    why: The head gradient is turned the same way as the input, and should be turned back.
  polyval-request:
    source: src/operator/numpy/np_polynomial_op.cc:94
    why: Both gradients are written only if the first is wanted.
  average-head:
    source: src/operator/numpy/np_broadcast_reduce_op.h:1091
    why: The backward pass divides the caller's head gradient in place.
  index-add-gradient:
    source: src/operator/tensor/index_add_backward.cc:63
    why: The values' gradient is added to a buffer that is never cleared.
  index-update-gradient:
    source: src/operator/tensor/index_update.cc:139
    why: The values' gradient is added to a buffer that is never cleared.
  valatt-request:
    source: src/operator/contrib/transformer.cc:367
    why: The backward pass returns at once unless the first input's gradient is wanted.
  encdec-request:
    source: src/operator/contrib/transformer.cc:489
    why: The backward pass returns at once unless the first input's gradient is wanted.
  rmsprop-states:
    source: src/operator/optimizer_op-inl.h:2194
    why: The states are documented as n, then g, and read as g, then n.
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
  pinv-default:
    source: python/mxnet/numpy/linalg.py:581
    why: The default cutoff, `None`, is passed on as if it were an array, and read through a null pointer.
  arg-index:
    source: 3rdparty/mshadow/mshadow/extension/reduce_with_axis.h:137
    why: The position that was found is cast to `int`.
  tile-count:
    source: src/operator/tensor/matrix_op-inl.h:2141
    why: The parameter `reps` is a tuple of `int`.
  repeat-count:
    source: src/operator/tensor/matrix_op-inl.h:1894
    why: The parameter `repeats` is an `int`.
  diag-offset:
    source: src/operator/tensor/diag_op-inl.h:41
    why: The parameter `k` is an `int`.
  reshape-shape:
    source: src/operator/tensor/matrix_op-inl.h:56
    why: The parameter `shape` is a tuple of `int`.
  reshape-merge:
    source: src/operator/tensor/matrix_op-inl.h:134
    why: The code -3 multiplies two dimensions in `int`.
  split-end:
    source: src/operator/nn/dnnl/dnnl_split.cc:104
    why: With oneDNN, the end of each part is an `int`.
  split-offset:
    source: src/operator/nn/dnnl/dnnl_split.cc:132
    why: With oneDNN, each part's offset in bytes is an `int`.
  take-axis:
    source: src/operator/tensor/indexing_op.cc:85
    why: Along any axis but the first, the axis's length and the number of indices are `int`.
  slice-gradient:
    source: src/operator/tensor/matrix_op-inl.h:1234
    why: The number of rows that the backward pass copies is an `int`.
  slice-position:
    source: python/mxnet/ndarray/ndarray.py:1397
    why: The ends of a slice are passed as 32-bit unsigned integers.
  dot-length:
    source: 3rdparty/mshadow/mshadow/dot_engine-inl.h:393
    why: The length that is handed to BLAS is an `int`.
  pooling-dimension:
    source: src/operator/nn/pooling.cc:124
    why: Shape inference refuses any dimension of 2^31 or more.
  im2col:
    source: src/operator/nn/im2col.h:103
    why: Sizes and offsets are `int`.
  l2-loop:
    source: src/operator/l2_normalization.cc:63
    why: The loops count in `int`.
  row-index-fill:
    source: src/operator/tensor/util/tensor_util-inl.h:63
    why: The kernel that lists a sparse gradient's rows takes the row as an `int`.
  quantize-reorder:
    source: src/operator/quantization/dnnl/dnnl_quantize_v2-inl.h:154
    why: The tensor goes whole to oneDNN's reorder, which writes only its first n mod 2^32 elements. `quantize`, `dequantize`
      and `requantize` do the same in the files beside this one.
  amp-dimension:
    source: src/operator/tensor/amp_cast.cc:68
    why: With oneDNN, each dimension is cast to `int`.
  quadratic-index:
    source: src/operator/contrib/quadratic_op-inl.h:103
    why: The kernel takes its position as an `int`.
  finite-count:
    source: src/operator/all_finite.cc:56
    why: The number of elements is an `int`, so past 2^31 none is looked at.
  unravel-index:
    source: src/operator/tensor/ravel.h:124
    why: The kernel takes its position as an `int`.
  batch-take:
    source: src/operator/tensor/indexing_op.h:1206
    why: The offset of a row is computed in `int`.
  diagonal-offset:
    source: src/operator/tensor/la_op-inl.h:311
    why: The offset of a matrix in the batch is computed in `int`.
  log-diagonal-offset:
    source: src/operator/tensor/la_op-inl.h:273
    why: The offset of a matrix in the batch is an `int`.
  overlap-count:
    source: src/operator/contrib/bounding_box-inl.h:674
    why: The number of coordinates is computed in `int`.
  roi-align-offset:
    source: src/operator/contrib/roi_align.cc:234
    why: The offset of an image in the batch is computed in `int`.
  to-tensor-offset:
    source: src/operator/image/image_random-inl.h:135
    why: Offsets are computed in `int`.
  normalize-length:
    source: src/operator/image/image_random-inl.h:400
    why: The number of pixels is an `int`, in the backward pass too.
  flip-offset:
    source: src/operator/image/image_random-inl.h:566
    why: Offsets are `int`.
  brightness-length:
    source: src/operator/image/image_random-inl.h:664
    why: The number of elements is an `int`, so past 2^31 none is written.
  contrast-length:
    source: src/operator/image/image_random-inl.h:710
    why: Offsets and the number of elements are computed in `int`.
  resize-offset:
    source: src/operator/image/resize-inl.h:133
    why: The offset of an image in the batch is passed as an `int`.
  preloaded-index:
    source: src/operator/contrib/preloaded_multi_sgd-inl.h:170
    why: The kernel takes its position as an `int`.
  window-length:
    source: src/operator/numpy/np_window_op.h:120
    why: The length of the window is cast to `int`.
  triangle-index:
    source: src/operator/tensor/la_op-inl.h:347
    why: The kernel takes its position as an `int`.
  psroi-offset:
    source: src/operator/contrib/psroi_pooling.cc:77
    why: The offset of an image in the batch is computed in `int`.
  sliding-count:
    source: src/operator/contrib/transformer-inl.h:217
    why: The number of elements and the kernel's offsets are `int`.
  sliding-mask-count:
    source: src/operator/contrib/transformer-inl.h:119
    why: The number of elements is an `int`, so past 2^31 none is written.
  unique-refusal:
    source: src/operator/numpy/np_unique_op.cc:356
    why: The operator refuses an input of 2^31 elements or more.
  insert-refusal:
    source: src/operator/numpy/np_insert_op_tensor.cc:117
    why: With an array of positions, the operator refuses an output of 2^31 elements or more.
  index-array-index:
    source: src/operator/contrib/index_array-inl.h:50
    why: The kernel takes its position as an `int`.
  hawkes-offset:
    source: src/operator/contrib/hawkes_ll-inl.h:143
    why: The offset of a sequence in the batch is computed in `int`.
  uniform-zero:
    source: include/mxnet/random_generator.h:75
    why: A uniform draw is exactly 0 about once in 2^32, and each of these kernels takes its logarithm.
  adamw-index:
    source: src/operator/contrib/adamw-inl.h:98
    why: The kernel takes its position as an `int`.
  multi-adamw-index:
    source: src/operator/contrib/adamw-inl.h:361
    why: The kernel takes its position as an `int`, so it skips the elements from 2^31 to 2^32 and updates the first ones
      twice.
  adabelief-index:
    source: src/operator/contrib/adabelief-inl.h:98
    why: The kernel takes its position as an `int`.
  multi-adabelief-index:
    source: src/operator/contrib/adabelief-inl.h:365
    why: The kernel takes its position as an `int`, so it skips the elements from 2^31 to 2^32 and updates the first ones
      twice.
  allclose-count:
    source: src/operator/contrib/allclose_op-inl.h:140
    why: The number of elements is an `int`, so only the first n mod 2^32 are compared. Just past 2^31 it is negative, and
      the workspace cannot be allocated.
  triangle-offset:
    source: src/api/operator/numpy/np_tri_op.cc:41
    why: The diagonal `k` is read as an `int`. `tril` and `triu` do the same in the files beside this one.
  intgemm-index:
    source: src/operator/contrib/intgemm/prepare_data_op.cc:102
    why: The size goes to the intgemm library, whose `Index` is an `unsigned int`. The operators beside this one pass it their
      sizes too.
  index-copy-offset:
    source: src/operator/contrib/index_copy.cc:95
    why: The offset of a row, `index * dim_size`, is worked out as an `int`.
  percentile-position:
    source: src/operator/numpy/np_percentile_op-inl.h:107
    why: The position in the sorted axis is a `float`, which is not exact past 2^24. For `q=100` it can round up to the axis's
      length, and the answer is then the smallest element.
  sampler-offset:
    source: src/operator/bilinear_sampler.cc:58
    why: The offset of a pixel in the batch is an `int`.
  multi-finite-index:
    source: src/operator/all_finite.cc:63
    why: The kernel takes its position as an `int`, so no element past 2^31 is looked at.
  repeat-refused:
    source: src/operator/numpy/np_repeat_op-inl.h:115
    why: The operator refuses an output of 2^31 elements or more.
  openblas-buffer:
    source: tools/dependencies/openblas.sh:22
    why: The wheel has OpenBLAS 0.3.10, whose buffer is too small for the kernels that it picks on some processors
      (OpenBLAS issue 2728). There, a product with many rows crashes, far below 2^31 elements too.
  npy-shape:
    source: src/serialization/cnpy.cc:245
    why: Each length in a file's header is read with `std::stoi`, so a file with an axis of 2^31 or more cannot be loaded.
  stack-dimension:
    source: src/operator/nn/dnnl/dnnl_stack.cc:74
    why: With oneDNN, the products of the leading and of the trailing axes are `int`.
  concat-primitive:
    source: src/operator/nn/dnnl/dnnl_concat.cc:42
    why: The call goes to oneDNN whatever its size, and oneDNN cannot make a primitive for it.
  column-stack-sum:
    source: src/operator/numpy/np_matrix_op.cc:637
    why: The columns of the parts are added up in `int`.
  product-shape:
    source: src/operator/tensor/la_op.h:166
    why: The output's shape is a vector of `int`.
  khatri-rao-rows:
    source: src/operator/contrib/krprod.cc:51
    why: The output's rows are counted in `int`.
  last-batch:
    source: src/operator/sequence_last-inl.h:280
    why: The length of the batch is an `int`.
  crop-size:
    source: src/operator/crop-inl.h:185
    why: The height and the width are cast to `int`.
  instance-norm-length:
    source: src/operator/instance_norm-inl.h:79
    why: The batch, the channels and the product of the other axes are `int`.
  leaky-dimension:
    source: src/operator/leaky_relu-inl.h:131
    why: The first two axes are read as `int`.
  upsampling-size:
    source: src/operator/nn/upsampling.cc:46
    why: The output's height and width are `int`.
  hidden-count:
    source: src/operator/nn/fully_connected-inl.h:71
    why: The parameter `num_hidden` is an `int`.
  reshape-infer:
    source: src/operator/tensor/matrix_op-inl.h:99
    why: The input's shape is copied into a vector of `int` before the new one is worked out.
  indices-refusal:
    source: src/operator/numpy/np_init_op.cc:51
    why: The operator refuses 2^31 elements or more.
  index-coordinates:
    source: src/operator/tensor/index_add-inl.h:151
    why: The coordinates are cast to `int`.
  mean-dtype:
    source: src/api/operator/numpy/np_broadcast_reduce_op_value.cc:125
    why: With no `dtype` given, the answer has the default dtype, not the input's.
  bfloat16-finite:
    source: 3rdparty/mshadow/mshadow/base.h:753
    why: '`IsNan` and `IsInf` have no form for bfloat16, and say no for every value.'
  opencv-dtype:
    source: src/operator/image/resize-inl.h:140
    why: The table of OpenCV's types has five entries, and any later dtype reads past its end. `image_io.cc:329` has the same
      table.
  opencv-abort:
    source: src/operator/image/resize-inl.h:136
    why: The dtype is refused by an exception inside a parallel loop, which ends the process.
  float32-only:
    source: src/operator/nn/ctc_loss-inl.h:320
    why: The kernel takes its arrays as float32. In bfloat16, the exception that says so ends the process. `InstanceNorm`,
      `SoftmaxActivation`, `SyncBatchNorm` and `fill_element_0index` do the same.
  softmax-activation-axis:
    source: src/operator/nn/softmax_activation-inl.h:111
    why: In the mode `instance`, the forward pass works along the last axis, and the backward pass along the second.
  im2col-rank:
    source: src/operator/nn/im2col-inl.h:89
    why: The image is taken to have four axes, though a kernel of three dimensions gives it five.
  index-copy-gradient:
    source: src/operator/contrib/index_copy.cc:132
    why: In the backward pass, a row's length and its offset are `int`.
  border-size:
    source: src/io/image_io.cc:332
    why: The height and the width go to OpenCV as `int`.
  topk-count:
    source: src/operator/tensor/ordering_op-inl.h:58
    why: The parameter `k` is an `int`.
  ctc-refusal:
    source: src/operator/nn/ctc_loss-inl.h:243
    why: The operator refuses 2^31 elements or more.
  rnn-parameters:
    source: src/operator/rnn.cc:90
    why: The number of weights is an `int`.
  deconvolution-descriptor:
    source: src/operator/nn/dnnl/dnnl_deconvolution.cc
    why: The call goes to oneDNN whatever its size, and oneDNN cannot describe an image with an axis past 2^31.
  repeat-counts:
    source: src/operator/numpy/np_repeat_op-inl.h:45
    why: The parameter `repeats` is a tuple of `int`.
  pool-position:
    source: src/operator/nn/pool.h:512
    why: A pixel's position in its image, `h * width + w`, is an `int` in each kind of pooling.
  mask-length:
    source: src/operator/sequence_mask.cc:41
    why: The length of a sequence is cast to `int`.
  boolean-mask-row:
    source: src/operator/contrib/boolean_mask-inl.h:54
    why: The kernel takes its row as an `int`.
  slice-like-rows:
    source: src/operator/tensor/matrix_op-inl.h:1709
    why: The number of rows that it copies is an `int`.
  indexing-row-length:
    source: src/operator/numpy/np_indexing_op.cc:412
    why: The number of elements that each index picks is an `int`.
  opencv-row-offset:
    source: src/operator/image/resize-inl.h:145
    why: The image goes to OpenCV whatever its size. The nearest pixel is wrong from where its offset in the row passes 2^31 bytes.
  softmax-gradient-axis:
    source: src/operator/nn/dnnl/dnnl_softmax.cc:32
    why: The backward pass goes to oneDNN whatever its size, and crashes on an axis past 2^31.
  split-reorder:
    source: src/operator/nn/dnnl/dnnl_split.cc:110
    why: Each part is copied by oneDNN's reorder whatever its size. That crashes on a column of over 2^31 int8 values, and
      leaves a part unwritten if it has over 2^31 columns.
  slice-reorder:
    source: src/operator/nn/dnnl/dnnl_slice.cc:59
    why: The slice is copied by oneDNN's reorder whatever its size. Past 2^31 elements, most of it is left unwritten.
  mask-batch:
    source: src/operator/sequence_mask.cc:34
    why: The kernel takes its place in the batch as an `int`.
  dot-dimensions:
    source: src/operator/tensor/dot-inl.h:183
    why: In the backward pass, the lengths of both matrices are `int`.
  take-outer:
    source: src/operator/tensor/indexing_op.cc:424
    why: Along any axis but the first, the product of the axes before it is an `int`.
  storage-row:
    source: src/operator/tensor/cast_storage-inl.h:50
    why: The kernels that make a dense array sparse take their row as an `int` (line 176 for CSR). A sparse operator's case
      crashes there, in `tostype`, while its input is made, so its own kernel is not reached.
  softmax-output-label:
    source: 3rdparty/mshadow/mshadow/tensor_cpu-inl.h:316
    why: The label is cast to `int`, so a class past 2^31 never matches it.
processors:
  - processor: AuthenticAMD family 25 with AVX-512
    unless_set: OPENBLAS_CORETYPE
    mxnet: 2.0.0b1
    kinds: [crash]
    operators: [gluon.nn.Conv2D, gluon.nn.Dense, gluon.nn.HybridSequential, gluon.rnn.GRU, nd.Convolution, nd.Deconvolution,
      nd.FullyConnected, nd.RNN, nd.batch_dot, nd.contrib.interleaved_matmul_encdec_qk, nd.contrib.interleaved_matmul_encdec_valatt,
      nd.contrib.interleaved_matmul_selfatt_qk, nd.contrib.interleaved_matmul_selfatt_valatt, nd.dot, nd.linalg.gemm, nd.linalg.gemm2,
      nd.linalg.syrk, nd.linalg.trmm, nd.linalg.trsm, nd.sparse.dot, np.dot, np.einsum, np.matmul, np.tensordot]
    cause: openblas-buffer
    happens: On AMD Zen 4, matrix products crash now and then, even in a small control.
    reproduced: One crash was traced as far as OpenBLAS. Zen 3 does not show it. A crash counts as this fault only if it is in
      a control or does not recur, and only while `OPENBLAS_CORETYPE` is unset.
  - processor: AuthenticAMD family 23
    unless_set: OPENBLAS_CORETYPE
    mxnet: 2.0.0b1
    kinds: [crash]
    recurs: true
    operators: [gluon.nn.Dense, nd.FullyConnected, nd.GridGenerator, nd.dot, nd.linalg.gemm, nd.linalg.gemm2, np.dot,
      np.matmul, np.tensordot]
    cause: openblas-buffer
    happens: On the first generations of AMD Zen, matrix products crash when they have more than one thread.
    reproduced: In plain MXNet with `OMP_NUM_THREADS=2`, `nd.dot(nd.ones((1000000, 2)), nd.ones((2, 50)))` crashes. It is right
      with 100,000 rows, with one thread, or with `OPENBLAS_CORETYPE=Sandybridge`. With `Haswell`, which many Intel processors
      get, it crashes too. `nd.linalg.gemm` and an affine `nd.GridGenerator` crash alike. A crash counts as this fault only
      while that variable is unset.
failures:
  - case: np.hanning/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 330131056}
    cause: window-length
    call: np.hanning(2147549184)
    happens: 'wrong value at 330,131,056: got 0.2156776, expected 0.2156533'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: np.hamming/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 365135569}
    cause: window-length
    call: np.hamming(2147549184)
    happens: 'wrong value at 365,135,569: got 0.3184813, expected 0.3184549'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: np.blackman/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 389266321}
    cause: window-length
    call: np.blackman(2147549184)
    happens: 'wrong value at 389,266,321: got 0.1587599, expected 0.1587367'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: index-array-index
    call: 'nd.contrib.index_array(x); x: float32 (2147549184,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.contrib.index_array/vector: {dtype: float32, reproduced: 'a crash at 2^31 + 65,536 elements, with an input that was never written'}
      nd.contrib.index_array/vector/float16: {dtype: float16, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_array/vector/float64: {dtype: float64, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_array/vector/int64: {dtype: int64, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_array/vector/int32: {dtype: int32, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_array/vector/int8: {dtype: int8, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_array/vector/uint8: {dtype: uint8, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_array/vector/bool: {dtype: bool, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_array/vector/bfloat16: {dtype: bfloat16, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
  - case: np.indices/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'ValueError: Check failed: param_dim.Size() < (2147483647) (4295032832 vs.'
    cause: indices-refusal
    call: np.indices((4295032832,))
    happens: 'File "src/operator/numpy/np_init_op.cc", line 51 ValueError: Check failed: param_dim.Size() < (2147483647) (4295032832 vs. 2147483647) : np.indices does not support large input tensors (containing >= '
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - case: np.tri/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max()'
    cause: triangle-offset
    call: np.tri(2, 2147516416, 2147516407)
    happens: 'File "../include/mxnet/runtime/packed_func.h", line 423 MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max() (2147516407 vs. 2147483647) :'
    reproduced: an error at 2^32 + 65,536 elements
  - case: nd.amp_cast/float32/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**31+65536
    says: 'MXNetError: could not construct a memory descriptor using a format tag'
    cause: amp-dimension
    call: 'nd.amp_cast(x, dtype=''float32''); x: float32 (2147549184,)'
    happens: 'MXNetError: could not construct a memory descriptor using a format tag'
    reproduced: an error at 2^31 + 65,536 elements
  - mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: The size of NDArray doesn''t match the requested oneDNN memory desc.'
    cause: amp-dimension
    call: 'nd.amp_cast(x, dtype=''float32''); x: float32 (4295032832,)'
    happens: 'File "src/ndarray/ndarray.cc", line 886 MXNetError: The size of NDArray doesn''t match the requested oneDNN memory desc. oneDNN memory requests for 262144 bytes, but got 17180131328 bytes from NDArray'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
      nd.amp_cast/float32/vector: {dtype: float32}
      nd.amp_cast/float32/vector/backward: {dtype: float32}
      nd.amp_cast/float32/vector/int32: {dtype: int32}
      nd.amp_cast/float32/vector/int8: {dtype: int8}
      nd.amp_cast/float32/vector/uint8: {dtype: uint8}
      nd.amp_cast/float32/vector/bfloat16: {dtype: bfloat16}
  - case: nd.amp_multicast/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**31+65536
    says: 'MXNetError: could not construct a memory descriptor using a format tag'
    cause: amp-dimension
    call: 'nd.amp_multicast(x, num_outputs=1); x: float32 (2147549184,)'
    happens: 'MXNetError: could not construct a memory descriptor using a format tag'
    reproduced: an error at 2^31 + 65,536 elements
  - mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: The size of NDArray doesn''t match the requested oneDNN memory desc.'
    cause: amp-dimension
    call: 'nd.amp_multicast(x, num_outputs=1); x: float32 (4295032832,)'
    happens: 'File "src/ndarray/ndarray.cc", line 886 MXNetError: The size of NDArray doesn''t match the requested oneDNN memory desc. oneDNN memory requests for 262144 bytes, but got 17180131328 bytes from NDArray'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
      nd.amp_multicast/vector: {dtype: float32}
      nd.amp_multicast/vector/backward: {dtype: float32}
      nd.amp_multicast/vector/int32: {dtype: int32}
      nd.amp_multicast/vector/int8: {dtype: int8}
      nd.amp_multicast/vector/uint8: {dtype: uint8}
      nd.amp_multicast/vector/bfloat16: {dtype: bfloat16}
  - case: np.random.exponential/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    by_chance: true
    cause: uniform-zero
    call: np.random.exponential(size=(2147549184,), scale=2)
    happens: 'wrong value at 1,378,499,402 (2^31 - 768,984,246): got inf, expected a value from 0 to 79'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: np.random.gumbel/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    by_chance: true
    cause: uniform-zero
    call: np.random.gumbel(size=(2147549184,), loc=1, scale=2)
    happens: 'wrong value at 1,378,499,402 (2^31 - 768,984,246): got -inf, expected a value from -6.823 to 80.39'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: np.random.laplace/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    by_chance: true
    cause: uniform-zero
    call: np.random.laplace(size=(2147549184,), loc=1, scale=2)
    happens: 'wrong value at 1,378,499,402 (2^31 - 768,984,246): got -inf, expected a value from -76.78 to 78.78'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: np.random.logistic/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    by_chance: true
    cause: uniform-zero
    call: np.random.logistic(size=(2147549184,), loc=1, scale=2)
    happens: 'wrong value at 1,378,499,402 (2^31 - 768,984,246): got -inf, expected a value from -78.81 to 80.81'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: np.random.pareto/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    by_chance: true
    cause: uniform-zero
    call: np.random.pareto(size=(2147549184,), a=20)
    happens: 'wrong value at 1,378,499,402 (2^31 - 768,984,246): got inf, expected a value from 0 to 6.1'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: np.random.rayleigh/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    by_chance: true
    cause: uniform-zero
    call: np.random.rayleigh(size=(2147549184,), scale=2)
    happens: 'wrong value at 1,378,499,402 (2^31 - 768,984,246): got inf, expected a value from 0 to 18.23'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: np.random.weibull/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    by_chance: true
    cause: uniform-zero
    call: np.random.weibull(size=(2147549184,), a=3)
    happens: 'wrong value at 1,378,499,402 (2^31 - 768,984,246): got inf, expected a value from 0 to 3.489'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: fmod-gradient
    call: 'np.fmod(x, y); x: float32 (8320,); y: float32 (8320,); then the gradient of y'
    happens: a wrong gradient
    cases:
      np.fmod/vector/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/square/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/long-last/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/long-first/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/tall/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/row/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/column/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/square-across/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/long-last-across/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/long-first-across/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/tall-across/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/vector/backward-y: {reproduced: 'wrong values at 8,320 elements'}
      np.fmod/broadcast/rank3-leading/backward-y: {wrong_from: {'8704': 0}, reproduced: 'a wrong answer at 8,320 elements'}
      np.fmod/broadcast/rank4-trailing/backward-y: {wrong_from: {'9984': 0}, reproduced: 'a wrong answer at 8,320 elements'}
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: quadratic-index
    call: 'nd.contrib.quadratic(x, a=1, b=2, c=3); x: float32 (2147549184,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.contrib.quadratic/vector: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.contrib.quadratic/vector/backward: {dtype: float32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.quadratic/vector/float16: {dtype: float16, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.quadratic/vector/float64: {dtype: float64, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.quadratic/vector/int64: {dtype: int64, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.quadratic/vector/int32: {dtype: int32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.quadratic/vector/int8: {dtype: int8, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.quadratic/vector/uint8: {dtype: uint8, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.quadratic/vector/bfloat16: {dtype: bfloat16, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - case: np.polyval/vector/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: polyval-request
    call: 'np.polyval(x, y); x: float32 (3,); y: float32 (8320,); then the gradient of y'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
  - case: nd.all_finite/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 0}
    cause: finite-count
    call: 'nd.all_finite(x); x: float32 (2147549184,)'
    happens: 'wrong value at 0: got 1, expected 0'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: nd.multi_all_finite/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 0}
    cause: multi-finite-index
    call: 'nd.multi_all_finite(x, num_arrays=1); x: float32 (2147549184,)'
    happens: 'wrong value at 0: got 1, expected 0'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: nd.contrib.allclose/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 0}
    cause: allclose-count
    call: 'nd.contrib.allclose(x, y); x: float32 (4295032832,); y: float32 (4295032832,)'
    happens: 'wrong value at 0: got 1, expected 0'
    reproduced: a wrong value at 2^32 + 65,536 elements, with most of the input never written
  - case: np.isnan/vector/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    wrong_from: {'8320': 2}
    cause: bfloat16-finite
    call: 'np.isnan(x); x: bfloat16 (8320,)'
    happens: 'wrong value at 2: got 0, expected 1'
    reproduced: a wrong answer at 8,320 elements
  - case: np.isinf/vector/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    wrong_from: {'8320': 1}
    cause: bfloat16-finite
    call: 'np.isinf(x); x: bfloat16 (8320,)'
    happens: 'wrong value at 1: got 0, expected 1'
    reproduced: a wrong answer at 8,320 elements
  - case: np.isfinite/vector/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    wrong_from: {'8320': 1}
    cause: bfloat16-finite
    call: 'np.isfinite(x); x: bfloat16 (8320,)'
    happens: 'wrong value at 1: got 1, expected 0'
    reproduced: a wrong answer at 8,320 elements
  - case: np.isposinf/vector/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    wrong_from: {'8320': 5}
    cause: bfloat16-finite
    call: 'np.isposinf(x); x: bfloat16 (8320,)'
    happens: 'wrong value at 5: got 0, expected 1'
    reproduced: a wrong answer at 8,320 elements
  - case: np.isneginf/vector/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    wrong_from: {'8320': 1}
    cause: bfloat16-finite
    call: 'np.isneginf(x); x: bfloat16 (8320,)'
    happens: 'wrong value at 1: got 0, expected 1'
    reproduced: a wrong answer at 8,320 elements
  - case: np.nan_to_num/vector/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    wrong_from: {'8320': 1}
    cause: bfloat16-finite
    call: 'np.nan_to_num(x, nan=3, posinf=4, neginf=5); x: bfloat16 (8320,)'
    happens: 'wrong value at 1: got -inf, expected 5'
    reproduced: a wrong answer at 8,320 elements
  - case: np.arctan2/reflected/vector/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: arctan2-reflected
    call: 'np.arctan2(1.5, x); x: float32 (8320,); then the gradient of x'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
  - case: nd.argmax/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**32+65536: 0}
    cause: arg-index
    call: 'nd.argmax(x, axis=0); x: float32 (4295032832,)'
    happens: 'wrong value at 0: got 65024, expected 4295032320'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: any_size
    says: the operator wrote to one of its inputs
    cause: average-head
    call: 'np.average(x, axis=1); x: float32 (92, 96); then the gradient of x'
    happens: the head gradient is overwritten
    cases:
      np.average/square/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/long-last/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/long-first/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/tall/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/row/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/column/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/square-across/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/long-last-across/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/long-first-across/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/tall-across/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/vector/backward: {reproduced: 'a failed assert at 8,320 elements'}
      np.average/rank3-leading/backward: {reproduced: 'a wrong answer at 8,320 elements'}
      np.average/rank4-trailing/backward: {reproduced: 'a wrong answer at 8,320 elements'}
  - case: np.mean/square/float64
    dtype: float64
    mxnet: 2.0.0b1
    kinds: [wrong_dtype]
    from_size: any_size
    says: 'wrong dtype: got float32, expected float64'
    cause: mean-dtype
    call: 'np.mean(x, axis=1); x: float64 (92, 96)'
    happens: 'wrong dtype: got float32, expected float64'
    reproduced: a wrong answer at 8,320 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: repeat-gradient
    call: 'np.repeat(x, repeats=2, axis=1); x: float32 (92, 48); then the gradient of x'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cases:
    - np.repeat/square/backward
    - np.repeat/square-across/backward
    - np.repeat/long-last-across/backward
    - np.repeat/long-first-across/backward
    - np.repeat/tall-across/backward
    - np.repeat/count/long-last/backward
    - np.repeat/count/long-first/backward
    - np.repeat/count/vector/backward
    - np.repeat/count/square/backward
    - np.repeat/count/tall/backward
  - case: nd.tile/count/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: Invalid Parameter format for reps expect Shape(tuple) but value='(1,
    cause: tile-count
    call: 'nd.tile(x, reps=(1, 2147516416)); x: float32 (2, 1)'
    happens: Invalid Parameter format for reps expect Shape(tuple) but value='(1, 2147516416)'
    reproduced: an error at 2^32 + 65,536 elements
  - case: nd.tile/count/long-last/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Invalid Parameter format for reps expect Shape(tuple) but value=''(1,'
    cause: tile-count
    call: 'nd.tile(x, reps=(1, 2147516416)); x: float32 (2, 1); then the gradient of x'
    happens: 'MXNetError: Invalid Parameter format for reps expect Shape(tuple) but value=''(1, 2147516416)'', in operator tile(name="", reps="(1, 2147516416)")'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Invalid Parameter format for reps expect Shape(tuple) but'
    cause: tile-count
    call: 'nd.tile(x, reps=(2147516416, 1)); x: float32 (1, 2)'
    happens: 'MXNetError: Invalid Parameter format for reps expect Shape(tuple) but value=''(2147516416, 1)'', in operator tile(name="", reps="(2147516416, 1)")'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.tile/count/long-first
    - nd.tile/count/long-first/backward
    - nd.tile/count/vector/backward
  - case: nd.tile/count/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**31+65536
    says: Invalid Parameter format for reps expect Shape(tuple) but value='(4295032832,)'
    cause: tile-count
    call: 'nd.tile(x, reps=(4295032832,)); x: float32 (1,)'
    happens: Invalid Parameter format for reps expect Shape(tuple) but value='(4295032832,)'
    reproduced: an error at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Invalid Parameter format for repeats expect int but'
    cause: repeat-count
    call: 'nd.repeat(x, repeats=2147516416, axis=1); x: float32 (2, 1)'
    happens: 'MXNetError: Invalid Parameter format for repeats expect int but value=''2147516416'', in operator repeat(name="", axis="1", repeats="2147516416")'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.repeat/count/long-last
    - nd.repeat/count/long-last/backward
    - nd.repeat/count/long-first
    - nd.repeat/count/long-first/backward
    - nd.repeat/count/vector/backward
  - case: nd.repeat/count/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**31+65536
    says: Invalid Parameter format for repeats expect int but value='4295032832'
    cause: repeat-count
    call: 'nd.repeat(x, repeats=4295032832, axis=0); x: float32 (1,)'
    happens: Invalid Parameter format for repeats expect int but value='4295032832'
    reproduced: an error at 2^31 + 65,536 elements
  - case: nd.diag/offset/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: Invalid Parameter format for k expect int but value='4295032830'
    cause: diag-offset
    call: 'nd.diag(x, k=4295032830); x: float32 (2, 4295032832)'
    happens: Invalid Parameter format for k expect int but value='4295032830'
    reproduced: an error at 2^32 + 65,536 elements
  - case: nd.diag/offset/long-first
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Invalid Parameter format for k expect int but value=''-2147516414'','
    cause: diag-offset
    call: 'nd.diag(x, k=-2147516414); x: float32 (2147516416, 2)'
    happens: 'MXNetError: Invalid Parameter format for k expect int but value=''-2147516414'', in operator diag(name="", k="-2147516414")'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - mxnet: 2.0.0b1
    kinds: [error]
    says: 'MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size'
    cause: tile-count
    call: 'np.tile(x, reps=(1, 2147516416)); x: float32 (2, 1)'
    happens: 'File "../include/mxnet/tuple.h", line 423 MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size must be >= -1, while received -2147450880'
    cases:
      np.tile/count/long-last: {dtype: float32, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements'}
      np.tile/count/long-last/backward: {dtype: float32, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.tile/count/long-first: {dtype: float32, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.tile/count/long-first/backward: {dtype: float32, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.tile/count/vector: {dtype: int8, from_size: 2**31+65536, reproduced: 'an error at 2^31 + 65,536 elements, on mapped inputs'}
  - case: np.repeat/count/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**31+65536
    says: 'ValueError: Check failed: shape.Size() < (2147483647) (2147549184 vs.'
    cause: repeat-refused
    call: 'np.repeat(x, repeats=1073774592, axis=1); x: float32 (2, 1)'
    happens: 'File "src/operator/numpy/./np_repeat_op-inl.h", line 115 ValueError: Check failed: shape.Size() < (2147483647) (2147549184 vs. 2147483647) : np.repeat does not support large input tensors (containing >= 2^31 elements).'
    reproduced: an error at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: repts[i] >= 0 (-2147450880 vs. 0) : repeats cannot be'
    cause: repeat-counts
    call: 'np.repeat(x, repeats=2147516416, axis=1); x: float32 (2, 1)'
    happens: 'File "src/operator/numpy/./np_repeat_op-inl.h", line 74 MXNetError: Check failed: repts[i] >= 0 (-2147450880 vs. 0) : repeats cannot be a negative number'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - np.repeat/count/long-last
    - np.repeat/count/long-first
  - case: nd.reshape/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: Invalid Parameter format for shape expect Shape(tuple) but value='(2147516416,
    cause: reshape-shape
    call: 'nd.reshape(x, shape=(2147516416, 2)); x: float32 (2, 2147516416)'
    happens: Invalid Parameter format for shape expect Shape(tuple) but value='(2147516416, 2)'
    reproduced: an error at 2^32 + 65,536 elements, in int8
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Invalid Parameter format for shape expect Shape(tuple) but'
    cause: reshape-shape
    call: 'nd.reshape(x, shape=(2147516416, 2)); x: float32 (2, 2147516416); then the gradient of x'
    happens: 'MXNetError: Invalid Parameter format for shape expect Shape(tuple) but value=''(2147516416, 2)'', in operator Reshape(name="", shape="(2147516416, 2)")'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.reshape/long-last/native
    - nd.reshape/long-last/backward
    - nd.reshape/long-last/native/backward
    - nd.reshape/long-first
    - nd.reshape/long-first/native
    - nd.reshape/long-first/backward
    - nd.reshape/long-first/native/backward
    - nd.reshape/row
    - nd.reshape/row/native
    - nd.reshape/row/backward
    - nd.reshape/row/native/backward
    - nd.reshape/column
    - nd.reshape/column/native
    - nd.reshape/column/backward
    - nd.reshape/column/native/backward
    - nd.reshape/rank3-axis0
    - nd.reshape/rank3-axis1
    - nd.reshape/rank3-axis2
  - case: nd.reshape/merge/square
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash, error]
    from_size: 2**31+65536
    says: a segmentation fault
    cause: reshape-merge
    call: 'nd.reshape(x, shape=(-3,)); x: float32 (65536, 65540)'
    happens: a segmentation fault
    reproduced: an error at 2^31 + 65,536 elements
  - case: nd.reshape/merge/square/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: reshape-merge
    call: 'nd.reshape(x, shape=(-3,)); x: float32 (65536, 65540); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size'
    cause: reshape-merge
    call: 'nd.reshape(x, shape=(-3,)); x: float32 (2, 2147516416)'
    happens: 'File "../include/mxnet/tuple.h", line 423 MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size must be >= -1, while received -2147450880'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.reshape/merge/long-last
    - nd.reshape/merge/long-last/backward
    - nd.reshape/merge/long-first
    - nd.reshape/merge/long-first/backward
  - case: nd.reshape/merge/tall
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_shape, crash]
    from_size: 5000000000
    cause: reshape-merge
    call: 'nd.reshape(x, shape=(-3,)); x: float32 (100000000, 50)'
    happens: 'wrong shape: got (705032704,), expected (5000000000,)'
    reproduced: a wrong shape at 5,000,000,000 elements, with an input that was never written
  - case: nd.reshape/merge/tall/backward
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [wrong_shape]
    from_size: 2**32+65536
    says: 'wrong shape: got (705032704,), expected (5000000000,)'
    cause: reshape-merge
    call: 'nd.reshape(x, shape=(-3,)); x: int8 (100000000, 50); then the gradient of x'
    happens: 'wrong shape: got (705032704,), expected (5000000000,)'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: reshape-infer
    call: 'nd.reshape(x, shape=(-3,)); x: float32 (65536, 65540); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.reshape/infer/square
    - nd.reshape/infer/square/backward
    - nd.reshape/infer/long-last
    - nd.reshape/infer/long-last/backward
    - nd.reshape/infer/long-first
    - nd.reshape/infer/long-first/backward
  - case: nd.reshape/infer/tall
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_shape, crash]
    from_size: 5000000000
    cause: reshape-infer
    call: 'nd.reshape(x, shape=(-1,)); x: float32 (100000000, 50)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a wrong shape at 5,000,000,000 elements, with an input that was never written
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    says: 'MXNetError: Check failed: dim_size >= -1 (-1794929096 vs. -1) : shape dim size'
    cause: reshape-infer
    call: 'nd.reshape(x, shape=(-1,)); x: float32 (50000764, 50); then the gradient of x'
    happens: 'File "../include/mxnet/tuple.h", line 423 MXNetError: Check failed: dim_size >= -1 (-1794929096 vs. -1) : shape dim size must be >= -1, while received -1794929096'
    cases:
      nd.reshape/infer/tall/backward: {from_size: 2**31+65536, reproduced: 'an error at 2^31 + 65,536 elements, on mapped inputs'}
      nd.reshape/keep/long-last: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/keep/long-last/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/keep/long-first: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/keep/long-first/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/rest/long-last: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/rest/long-last/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/rest/long-first: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/rest/long-first/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/divide/long-last: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/divide/long-last/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/reverse/long-last: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/reverse/long-last/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/reverse/long-first: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.reshape/reverse/long-first/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: d1 * d2 == static_cast<IType>(d0) ||'
    cause: reshape-infer
    call: 'nd.reshape(x, shape=(-4, -1, 1, -2)); x: float32 (2147516416, 2)'
    happens: 'File "src/operator/tensor/matrix_op-inl.h", line 154 MXNetError: Check failed: d1 * d2 == static_cast<IType>(d0) || static_cast<IType>(d0) == IType(-1): Split dims -1, 1 do not divide original dim -21'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.reshape/divide/long-first
    - nd.reshape/divide/long-first/backward
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: rot90-gradient
    call: 'np.rot90(x); x: float32 (2, 4160); then the gradient of x'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cases:
    - np.rot90/long-last/backward
    - np.rot90/long-first/backward
    - np.rot90/tall/backward
    - np.rot90/row/backward
    - np.rot90/column/backward
    - np.rot90/square/backward
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: static_cast<int>(param_.h_w[1]) >= 1 (-2147450880 vs.'
    cause: crop-size
    call: 'nd.Crop(x, h_w=(1, 2147516416), offset=(1, 0)); x: float32 (1, 1, 2, 2147516416)'
    happens: 'File "src/operator/./crop-inl.h", line 189 MXNetError: Check failed: static_cast<int>(param_.h_w[1]) >= 1 (-2147450880 vs. 1) : the crop width(h_w[1]) should be larger than 1'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.Crop/long-last
    - nd.Crop/long-last/backward
    - nd.Crop/long-first
    - nd.Crop/long-first/backward
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max()'
    cause: triangle-offset
    call: 'np.tril(x, k=2147516407); x: float32 (2, 2147516416)'
    happens: 'File "../include/mxnet/runtime/packed_func.h", line 423 MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max() (2147516407 vs. 2147483647) :'
    cases:
      np.tril/long-last: {reproduced: 'an error at 2^32 + 65,536 elements, in int8, with an input that was never written'}
      np.tril/long-last/backward: {reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max()'
    cause: triangle-offset
    call: 'np.triu(x, k=2147516407); x: float32 (2, 2147516416)'
    happens: 'File "../include/mxnet/runtime/packed_func.h", line 423 MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max() (2147516407 vs. 2147483647) :'
    cases:
      np.triu/long-last: {reproduced: 'an error at 2^32 + 65,536 elements, in int8, with an input that was never written'}
      np.triu/long-last/backward: {reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
  - mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: could not construct a memory descriptor using strides'
    cause: split-end
    call: split halves a long first axis, and sends the gradient back
    happens: 'MXNetError: could not construct a memory descriptor using strides'
    cases:
      np.split/inline-split-long-first: {dtype: int8, reproduced: 'an error at 2^32 + 65,536 elements'}
      np.split/long-last: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/long-last/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/long-first/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/row: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/row/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/column: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/column/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/vector: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/vector/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/int8/long-last: {dtype: int8, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/int8/long-first: {dtype: int8, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/int8/row: {dtype: int8, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/int8/column: {dtype: int8, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/at/long-last: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/at/long-last/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/at/long-first: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/at/long-first/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/at/vector: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/at/vector/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/rank3-axis0: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/rank3-axis1: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.split/rank3-axis2: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
  - mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: could not construct a memory descriptor using strides'
    cause: split-end
    call: vsplit halves a long first axis, and sends the gradient back
    happens: 'MXNetError: could not construct a memory descriptor using strides'
    cases:
      np.vsplit/inline-vsplit-long-first: {dtype: int8, reproduced: 'an error at 2^32 + 65,536 elements'}
      np.vsplit/long-first: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.vsplit/long-first/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.vsplit/column: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.vsplit/column/backward: {dtype: float32, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
  - mxnet: 2.0.0b1
    kinds: [error]
    says: could not construct a memory descriptor using strides
    cause: split-end
    call: 'np.split(x, 2, axis=0); x: float32 (2147516416, 2)'
    happens: could not construct a memory descriptor using strides
    cases:
      np.split/long-first: {dtype: float32, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, in int8'}
      np.split/int8/vector: {dtype: int8, from_size: 2**31+65536, reproduced: 'an error at 2^31 + 65,536 elements'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: split-offset
    call: 'np.split(x, 2, axis=0); x: float32 (100000000, 50)'
    happens: 'wrong value in output 2 at 0: got -0.75, expected 0.34375'
    reproduced: a wrong value at 2^31 + 65,536 elements
    cases:
      np.split/tall: {}
      np.split/square-across: {wrong_from: {2**32+262144: 0}}
  - case: np.split/int8/square-across
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: split-offset
    call: 'np.split(x, 2, axis=0); x: int8 (65536, 65540)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: np.vsplit/square-across
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**32+262144: 0}
    cause: split-offset
    call: 'np.vsplit(x, 2); x: float32 (65536, 65540)'
    happens: 'wrong value in output 2 at 0: got 0.75, expected 0.5546875'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: could not construct a memory descriptor using strides'
    cause: split-end
    call: 'np.dsplit(x, 2); x: float32 (2, 1, 2147516416)'
    happens: 'MXNetError: could not construct a memory descriptor using strides'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - np.dsplit/long-last
    - np.dsplit/long-last/backward
    - np.dsplit/row
    - np.dsplit/row/backward
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: could not create a primitive descriptor for a concat primitive'
    cause: concat-primitive
    call: 'nd.concat(x, y, dim=1); x: float32 (2, 1073758208); y: float32 (2, 1073758208)'
    happens: 'MXNetError: could not create a primitive descriptor for a concat primitive'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.concat/long-last
    - nd.concat/long-last/backward
    - nd.concat/long-last/backward-y
    - nd.concat/long-first
    - nd.concat/long-first/backward
    - nd.concat/long-first/backward-y
    - nd.concat/row
    - nd.concat/row/backward
    - nd.concat/row/backward-y
    - nd.concat/column
    - nd.concat/column/backward
    - nd.concat/column/backward-y
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: could not construct a memory descriptor using a format tag'
    cause: stack-dimension
    call: 'nd.stack(x, y, axis=0); x: float32 (1073758208, 2); y: float32 (1073758208, 2)'
    happens: 'MXNetError: could not construct a memory descriptor using a format tag'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.stack/long-first
    - nd.stack/long-first/backward
    - nd.stack/long-first/backward-y
    - nd.stack/tall
    - nd.stack/tall/backward
    - nd.stack/tall/backward-y
    - nd.stack/row
    - nd.stack/row/backward
    - nd.stack/row/backward-y
    - nd.stack/column
    - nd.stack/column/backward
    - nd.stack/column/backward-y
    - nd.stack/square-across
    - nd.stack/square-across/backward
    - nd.stack/square-across/backward-y
    - nd.stack/long-last-across
    - nd.stack/long-last-across/backward
    - nd.stack/long-last-across/backward-y
    - nd.stack/long-first-across
    - nd.stack/long-first-across/backward
    - nd.stack/long-first-across/backward-y
    - nd.stack/vector
    - nd.stack/vector/backward
    - nd.stack/vector/backward-y
    - nd.stack/rank3-leading
    - nd.stack/rank3-leading/backward
    - nd.stack/rank3-leading/backward-y
    - nd.stack/rank4-trailing
    - nd.stack/rank4-trailing/backward
    - nd.stack/rank4-trailing/backward-y
    - nd.stack/rank3-axis0
    - nd.stack/rank4-axis2
    - nd.stack/rank4-axis3
    - nd.stack/rank5-axis3
    - nd.stack/rank5-axis4
    - nd.stack/rank3-trailing
    - nd.stack/rank5-leading
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: could not create a primitive descriptor for a concat primitive'
    cause: concat-primitive
    call: 'np.concatenate([x, y], axis=1); x: float32 (2, 1073758208); y: float32 (2, 1073758208)'
    happens: 'MXNetError: could not create a primitive descriptor for a concat primitive'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - np.concatenate/long-last
    - np.concatenate/long-last/backward
    - np.concatenate/long-last/backward-y
    - np.concatenate/long-first
    - np.concatenate/long-first/backward
    - np.concatenate/long-first/backward-y
    - np.concatenate/row
    - np.concatenate/row/backward
    - np.concatenate/row/backward-y
    - np.concatenate/column
    - np.concatenate/column/backward
    - np.concatenate/column/backward-y
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: could not construct a memory descriptor using a format tag'
    cause: stack-dimension
    call: 'np.stack([x, y], axis=0); x: float32 (1073758208, 2); y: float32 (1073758208, 2)'
    happens: 'MXNetError: could not construct a memory descriptor using a format tag'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - np.stack/long-first
    - np.stack/long-first/backward
    - np.stack/long-first/backward-y
    - np.stack/tall
    - np.stack/tall/backward
    - np.stack/tall/backward-y
    - np.stack/row
    - np.stack/row/backward
    - np.stack/row/backward-y
    - np.stack/column
    - np.stack/column/backward
    - np.stack/column/backward-y
    - np.stack/square-across
    - np.stack/square-across/backward
    - np.stack/square-across/backward-y
    - np.stack/long-last-across
    - np.stack/long-last-across/backward
    - np.stack/long-last-across/backward-y
    - np.stack/long-first-across
    - np.stack/long-first-across/backward
    - np.stack/long-first-across/backward-y
    - np.stack/vector
    - np.stack/vector/backward
    - np.stack/vector/backward-y
    - np.stack/rank3-leading
    - np.stack/rank3-leading/backward
    - np.stack/rank3-leading/backward-y
    - np.stack/rank4-trailing
    - np.stack/rank4-trailing/backward
    - np.stack/rank4-trailing/backward-y
    - np.stack/rank3-axis0
    - np.stack/rank4-axis2
    - np.stack/rank4-axis3
    - np.stack/rank5-axis3
    - np.stack/rank5-axis4
    - np.stack/rank3-trailing
    - np.stack/rank5-leading
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size'
    cause: column-stack-sum
    call: 'np.column_stack([x, y]); x: float32 (2, 1073758208); y: float32 (2, 1073758208)'
    happens: 'File "../include/mxnet/tuple.h", line 423 MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size must be >= -1, while received -2147450880'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - np.column_stack/long-last
    - np.column_stack/long-last/backward
    - np.column_stack/long-last/backward-y
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: begin <= shape_[dimslice] && end <= shape_[dimslice]:'
    cause: column-stack-sum
    call: 'np.column_stack([x, y]); x: float32 (1, 2147516416); y: float32 (1, 2147516416)'
    happens: 'File "../include/mshadow/././extension/slice.h", line 54 MXNetError: Check failed: begin <= shape_[dimslice] && end <= shape_[dimslice]: The slice went out of range.'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - np.column_stack/row
    - np.column_stack/row/backward
    - np.column_stack/row/backward-y
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    says: 'MXNetError: Check failed: (*out_shape)[0].Size() < (int64_t{1} << 31) - 1'
    cause: insert-refusal
    call: 'np.insert(x, y, z, axis=1); x: float32 (2, 1073774592); y: int64 (1,); z: float32 (1, 1)'
    happens: 'File "src/operator/numpy/np_insert_op_tensor.cc", line 117 MXNetError: Check failed: (*out_shape)[0].Size() < (int64_t{1} << 31) - 1 (2147549186 vs. 2147483647) : Large Tensor Support is not support for [insert_tensor] variant of insert operator'
    cases:
      np.insert/array/long-last: {from_size: 2**31+65536, reproduced: 'an error at 2^31 + 65,536 elements'}
      np.insert/array/long-first: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.insert/array/vector: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.insert/array/square: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.insert/array/tall: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.Embedding/inline-sparse-gradient
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: row-index-fill
    call: a sparse gradient names the rows that were looked up
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 32,768 rows, with one column in place of two, which would need 32 GiB
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    cause: take-axis
    call: 'nd.take(x, y, axis=1); x: float32 (2, 4295032832); y: int64 (5,)'
    happens: 'wrong value at 2: got 0.7109375, expected -0.9453125'
    cases:
      nd.take/long-last: {from_size: 2**32+65536, wrong_from: {2**33+131072: 2}, reproduced: 'a crash at 2^32 + 65,536 elements'}
      nd.take/row: {from_size: 2**31+65536, wrong_from: {2**32+65536: 2}, reproduced: 'a crash at 2^31 + 65,536 elements'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: take-axis
    call: 'nd.take(x, y, axis=1, mode=''wrap''); x: float32 (2, 2147516416); y: int64 (5,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.take/wrap/long-last
    - nd.take/raise/long-last
  - case: nd.slice/column/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 65536}
    cause: slice-gradient
    call: 'nd.slice(x, begin=(1, None), end=(4295032832, None)); x: float32 (4295032832, 1); then the gradient of x'
    happens: 'wrong value at 65,536: got 0, expected 0.5390625'
    reproduced: a wrong value at 2^31 + 65,536 elements, in int8
  - case: NDArray.__getitem__/column
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_shape]
    from_size: 2**32+65536
    says: 'wrong shape: got (65535, 1), expected (4295032831, 1)'
    cause: slice-position
    call: 'NDArray.__getitem__(x, slice(1, 4295032832, None)); x: float32 (4295032832, 1)'
    happens: 'wrong shape: got (65535, 1), expected (4295032831, 1)'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: NDArray.__getitem__/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_shape]
    from_size: 2**32+65536
    says: 'wrong shape: got (65535,), expected (4295032831,)'
    cause: slice-position
    call: 'NDArray.__getitem__(x, slice(1, 4295032832, None)); x: float32 (4295032832,)'
    happens: 'wrong shape: got (65535,), expected (4295032831,)'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    cause: slice-position
    call: 'NDArray.__getitem__(x, slice(4295032823, 4295032831, None)); x: float32 (4295032832, 2)'
    happens: 'wrong value at 0: got 0.3359375, expected -0.9296875'
    cases:
      NDArray.__getitem__/far/long-first: {from_size: 2**33+131072, wrong_from: {2**33+131072: 0}, reproduced: 'a wrong value at 2^33 + 131,072 elements, in int8'}
      NDArray.__getitem__/far/vector: {from_size: 2**32+65536, wrong_from: {2**32+65536: 0}, reproduced: 'a wrong value at 2^32 + 65,536 elements'}
  - mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: unravel-index
    call: 'nd.unravel_index(x, shape=(3, 3)); x: float32 (2147516416,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.unravel_index/long-last: {dtype: float32, reproduced: 'a crash at 2^32 + 131,072 elements, in float16 to fit the memory'}
      nd.unravel_index/long-last/int8: {dtype: int8, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.unravel_index/long-last/uint8: {dtype: uint8, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.contrib.index_copy/square-across/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+468064: 2147905364}
    cause: index-copy-offset
    call: 'nd.contrib.index_copy(x, y, z); x: float32 (46344, 46348); y: int64 (4,); z: float32 (4, 46348); then the gradient of x'
    happens: 'wrong value at 2,147,905,364 (2^31 + 421,716): got -0.5625, expected -0'
    reproduced: a wrong value at 2^31 + 65,536 elements, with one array as input and head gradient, most of it never written
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: index-copy-gradient
    call: 'nd.contrib.index_copy(x, y, z); x: float32 (65536, 65540); y: int64 (4,); z: float32 (4, 65540); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.contrib.index_copy/square-across/backward: {dtype: float32, from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_copy/square-across/backward-z: {dtype: int8, from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_copy/long-last-across/backward: {dtype: float32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.contrib.index_copy/long-last-across
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: index-copy-offset
    call: 'nd.contrib.index_copy(x, y, z); x: float32 (65536, 65540); y: int64 (4,); z: float32 (4, 65540); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: take-axis
    call: 'np.take(x, y, axis=1); x: float32 (2, 2147516416); y: int64 (5,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - np.take/long-last
    - np.take/rank3-axis1
  - case: nd.batch_take/square
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: 2**31+65536
    wrong_from: {2**31+468064: 46333}
    cause: batch-take
    call: 'nd.batch_take(x, y); x: float32 (46344, 46348); y: int32 (46344,)'
    happens: 'wrong value at 46,333: got 0.875, expected 0.7265625'
    reproduced: a crash at 2^31 + 65,536 elements
  - mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: batch-take
    call: 'nd.batch_take(x, y); x: float32 (2147516416, 2); y: int32 (2147516416,)'
    happens: 'the process was ended by SIGSEGV: src/operator/tensor/./indexing_op.h:1165: batch_take is deprecated. Please use pick instead. Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
      nd.batch_take/long-first-across: {dtype: float32}
      nd.batch_take/tall-across: {dtype: float32}
      nd.batch_take/long-first-across/float16: {dtype: float16}
      nd.batch_take/square/float64: {dtype: float64}
      nd.batch_take/long-first-across/int64: {dtype: int64}
      nd.batch_take/long-first-across/int32: {dtype: int32}
      nd.batch_take/long-first-across/int8: {dtype: int8}
      nd.batch_take/long-first-across/uint8: {dtype: uint8}
      nd.batch_take/long-first-across/bfloat16: {dtype: bfloat16}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: index-update-gradient
    call: 'npx.index_update(x, y, z); x: float32 (92, 96); y: int64 (1, 5); z: float32 (5, 96); then the gradient of z'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cases:
    - npx.index_update/square-across/backward-z
    - npx.index_update/long-first/backward-z
    - npx.index_update/long-last-across/backward-z
    - npx.index_update/tall/backward-z
    - npx.index_update/column/backward-z
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: index-coordinates
    call: 'npx.index_update(x, y, z); x: float32 (2147516416, 2); y: int64 (1, 7); z: float32 (7, 2)'
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): src/operator/tensor/index_update.cc:51: Check failed: ind[dim * ind_num + i] >= 0 (-2147483644 vs'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - npx.index_update/long-first
    - npx.index_update/column
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: index-add-gradient
    call: 'npx.index_add(x, y, z); x: float32 (92, 96); y: int64 (1, 5); z: float32 (5, 96); then the gradient of z'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cases:
    - npx.index_add/square-across/backward-z
    - npx.index_add/long-first/backward-z
    - npx.index_add/long-last-across/backward-z
    - npx.index_add/tall/backward-z
    - npx.index_add/column/backward-z
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: index-coordinates
    call: 'npx.index_add(x, y, z); x: float32 (2147516416, 2); y: int64 (1, 7); z: float32 (7, 2)'
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): src/operator/tensor/index_add_forward.cc:50: Check failed: ind[dim * ind_num + i] >= 0 (-21474836'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - npx.index_add/long-first
    - npx.index_add/long-first/backward
    - npx.index_add/column
    - npx.index_add/column/backward
  - case: nd.fill_element_0index/long-first-across/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: float32-only
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): ../include/mxnet/././tensor_blob.h:250: Check failed: mshadow::DataType<DType>::kFlag == type_fla'
    reproduced: a crash at 8,320 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Invalid Parameter format for k expect int but value=''2147516416'', in'
    cause: topk-count
    call: 'nd.topk(x, axis=1, k=2147516416, dtype=''int64''); x: float32 (2, 2147516416)'
    happens: 'MXNetError: Invalid Parameter format for k expect int but value=''2147516416'', in operator topk(name="", dtype="int64", k="2147516416", axis="1")'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.topk/count/long-last
    - nd.topk/count/long-first
    - nd.topk/count/vector
  - mxnet: 2.0.0b1
    kinds: [error]
    says: 'ValueError: Check failed: inputs[0].shape().Size() < (2147483647) (2147549184'
    cause: unique-refusal
    call: 'np.unique(x); x: float32 (2147549184,)'
    happens: 'File "src/operator/numpy/np_unique_op.cc", line 356 ValueError: Check failed: inputs[0].shape().Size() < (2147483647) (2147549184 vs. 2147483647) : np.unique does not support large input tensors (containing >= 2^31).'
    cases:
      np.unique/vector: {dtype: float32, from_size: 2**31+65536, reproduced: 'an error at 2^31 + 65,536 elements'}
      np.unique/vector/float16: {dtype: float16, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.unique/vector/float64: {dtype: float64, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.unique/vector/int64: {dtype: int64, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.unique/vector/int32: {dtype: int32, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.unique/vector/int8: {dtype: int8, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.unique/vector/uint8: {dtype: uint8, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      np.unique/vector/bfloat16: {dtype: bfloat16, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**25+65536
    cause: percentile-position
    call: 'np.percentile(x, axis=1, q=100); x: float32 (2, 16809984)'
    happens: 'wrong value at 0: got -0.9921875, expected 3145728'
    reproduced: a wrong value at 2^25 + 65,536 elements
    cases:
    - np.percentile/long-last
    - np.percentile/long-first
    - np.percentile/row
    - np.percentile/column
    - np.percentile/vector
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: any_size
    cause: last-workspace
    call: 'nd.SequenceLast(x, axis=1); x: float32 (92, 96); then the gradient of x'
    happens: a wrong gradient, or a segmentation fault
    reproduced: a crash at 8,320 elements
    cases:
    - nd.SequenceLast/square/backward
    - nd.SequenceLast/long-last/backward
    - nd.SequenceLast/long-first/backward
    - nd.SequenceLast/tall/backward
    - nd.SequenceLast/row/backward
    - nd.SequenceLast/column/backward
    - nd.SequenceLast/square-across/backward
    - nd.SequenceLast/long-last-across/backward
    - nd.SequenceLast/long-first-across/backward
    - nd.SequenceLast/tall-across/backward
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size'
    cause: last-batch
    call: 'nd.SequenceLast(x, axis=0); x: float32 (2, 2147516416)'
    happens: 'File "../include/mxnet/tuple.h", line 423 MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size must be >= -1, while received -2147450880'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.SequenceLast/long-last-across
    - nd.SequenceLast/long-first-across
    - nd.SequenceLast/lengths/long-last-across
    - nd.SequenceLast/lengths/long-last-across/backward
    - nd.SequenceLast/lengths/long-first-across
    - nd.SequenceLast/lengths/long-first-across/backward
  - case: nd.dot/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**32+65536: 0}
    cause: dot-length
    call: 'nd.dot(x, y); x: float32 (4295032832,); y: float32 (4295032832,)'
    happens: 'wrong value at 0: got 1.82409e+15, expected 6.267216e+15'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    says: 'MXNetError: Invalid Parameter format for num_hidden expect int but'
    cause: hidden-count
    call: 'nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=2147516416); x: float32 (2, 2); weight: float32 (2147516416, 2); bias: float32 (2147516416,)'
    happens: 'MXNetError: Invalid Parameter format for num_hidden expect int but value=''2147516416'', in operator FullyConnected(name="", num_hidden="2147516416")'
    cases:
      nd.FullyConnected/large-weight/long-first-across: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-weight/long-first-across/native: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-weight/long-first-across/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-weight/long-first-across/native/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-weight/long-first-across/backward-weight: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-output/long-last: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-output/long-last/native: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-output/long-last/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-output/long-last/native/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-output/long-last/backward-weight: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.FullyConnected/large-output/row: {from_size: 2**33+131072, reproduced: 'an error at 2^33 + 131,072 elements, on mapped inputs'}
      nd.FullyConnected/large-output/row/native: {from_size: 2**33+131072, reproduced: 'an error at 2^33 + 131,072 elements, on mapped inputs'}
      nd.FullyConnected/large-output/row/backward: {from_size: 2**33+131072, reproduced: 'an error at 2^33 + 131,072 elements, on mapped inputs'}
      nd.FullyConnected/large-output/row/backward-weight: {from_size: 2**33+131072, reproduced: 'an error at 2^33 + 131,072 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: bias-alone
    call: 'nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=96); x: float32 (92, 2); weight: float32 (96, 2); bias: float32 (96,); then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cases:
    - nd.FullyConnected/large-output/square/backward-bias
    - nd.FullyConnected/large-output/long-last/backward-bias
    - nd.FullyConnected/large-output/long-first-across/backward-bias
    - nd.FullyConnected/large-output/tall-across/backward-bias
    - nd.FullyConnected/large-output/row/backward-bias
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    says: 'MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max()'
    cause: hidden-count
    call: 'layer(x); x: float32 (2, 2); weight: float32 (2147516416, 2); bias: float32 (2147516416,)'
    happens: 'File "../include/mxnet/runtime/packed_func.h", line 423 MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max() (2147516416 vs. 2147483647) :'
    cases:
      gluon.nn.Dense/large-weight/long-first-across: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-weight/long-first-across/native: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-weight/long-first-across/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-weight/long-first-across/native/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-weight/long-first-across/backward-weight: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-weight/long-first-across/native/backward-weight: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/long-last: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/long-last/native: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/long-last/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/long-last/native/backward: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/long-last/backward-weight: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/long-last/native/backward-weight: {from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/row: {from_size: 2**33+131072, reproduced: 'an error at 2^33 + 131,072 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/row/native: {from_size: 2**33+131072, reproduced: 'an error at 2^33 + 131,072 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/row/backward: {from_size: 2**33+131072, reproduced: 'an error at 2^33 + 131,072 elements, on mapped inputs'}
      gluon.nn.Dense/large-output/row/backward-weight: {from_size: 2**33+131072, reproduced: 'an error at 2^33 + 131,072 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: bias-alone
    call: 'gluon.nn.Dense(96, in_units=x.shape[1])(x); x: float32 (92, 2); weight: float32 (96, 2); bias: float32 (96,); then the gradient of bias'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cases:
    - gluon.nn.Dense/large-output/square/backward-bias
    - gluon.nn.Dense/large-output/long-last/backward-bias
    - gluon.nn.Dense/large-output/long-first-across/backward-bias
    - gluon.nn.Dense/large-output/tall-across/backward-bias
    - gluon.nn.Dense/large-output/row/backward-bias
  - mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: dshape[i] < (2147483647) (2147516416 vs. 2147483647) :'
    cause: pooling-dimension
    call: 'nd.Pooling(x, pool_type=''max'', p_value=2, kernel=(2, 2), stride=(2, 2)); x: float32 (1, 1, 2, 2147516416)'
    happens: 'File "src/operator/nn/pooling.cc", line 124 MXNetError: Check failed: dshape[i] < (2147483647) (2147516416 vs. 2147483647) : Pooling does not support large dimensions (>= 2^31).'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
      nd.Pooling/max/long-last: {dtype: float32}
      nd.Pooling/max/long-last/native: {dtype: float32}
      nd.Pooling/max/long-first: {dtype: float32}
      nd.Pooling/max/long-first/native: {dtype: float32}
      nd.Pooling/max-global/long-last/native: {dtype: float32}
      nd.Pooling/max-global/long-last/backward: {dtype: float32}
      nd.Pooling/max-global/long-last/native/backward: {dtype: float32}
      nd.Pooling/max-global/row: {dtype: float32}
      nd.Pooling/max-global/row/native: {dtype: float32}
      nd.Pooling/max-global/row/backward: {dtype: float32}
      nd.Pooling/max-global/row/native/backward: {dtype: float32}
      nd.Pooling/max-global/long-first-across: {dtype: float32}
      nd.Pooling/max-global/long-first-across/native: {dtype: float32}
      nd.Pooling/max-global/long-first-across/backward: {dtype: float32}
      nd.Pooling/max-global/long-first-across/native/backward: {dtype: float32}
      nd.Pooling/avg/long-last: {dtype: float32}
      nd.Pooling/avg/long-last/native: {dtype: float32}
      nd.Pooling/avg/long-last/backward: {dtype: float32}
      nd.Pooling/avg/long-last/native/backward: {dtype: float32}
      nd.Pooling/avg/long-first: {dtype: float32}
      nd.Pooling/avg/long-first/native: {dtype: float32}
      nd.Pooling/avg/long-first/backward: {dtype: float32}
      nd.Pooling/avg/long-first/native/backward: {dtype: float32}
      nd.Pooling/avg-global/long-last: {dtype: float32}
      nd.Pooling/avg-global/long-last/native: {dtype: float32}
      nd.Pooling/avg-global/long-last/backward: {dtype: float32}
      nd.Pooling/avg-global/long-last/native/backward: {dtype: float32}
      nd.Pooling/avg-global/row: {dtype: float32}
      nd.Pooling/avg-global/row/native: {dtype: float32}
      nd.Pooling/avg-global/row/backward: {dtype: float32}
      nd.Pooling/avg-global/row/native/backward: {dtype: float32}
      nd.Pooling/avg-global/long-first-across: {dtype: float32}
      nd.Pooling/avg-global/long-first-across/native: {dtype: float32}
      nd.Pooling/avg-global/long-first-across/backward: {dtype: float32}
      nd.Pooling/avg-global/long-first-across/native/backward: {dtype: float32}
      nd.Pooling/avg-global-every/long-last: {dtype: float64}
      nd.Pooling/sum/long-last: {dtype: float32}
      nd.Pooling/sum/long-last/backward: {dtype: float32}
      nd.Pooling/sum/long-first: {dtype: float32}
      nd.Pooling/sum/long-first/backward: {dtype: float32}
      nd.Pooling/sum-global/long-last: {dtype: float32}
      nd.Pooling/sum-global/long-last/backward: {dtype: float32}
      nd.Pooling/sum-global/row: {dtype: float32}
      nd.Pooling/sum-global/row/backward: {dtype: float32}
      nd.Pooling/sum-global/long-first-across: {dtype: float32}
      nd.Pooling/sum-global/long-first-across/backward: {dtype: float32}
      nd.Pooling/sum-global-every/long-last: {dtype: float64}
      nd.Pooling/lp/long-last: {dtype: float32}
      nd.Pooling/lp/long-last/backward: {dtype: float32}
      nd.Pooling/lp/long-first: {dtype: float32}
      nd.Pooling/lp/long-first/backward: {dtype: float32}
      nd.Pooling/lp-global/long-last: {dtype: float32}
      nd.Pooling/lp-global/long-last/backward: {dtype: float32}
      nd.Pooling/lp-global/row: {dtype: float32}
      nd.Pooling/lp-global/row/backward: {dtype: float32}
      nd.Pooling/lp-global/long-first-across: {dtype: float32}
      nd.Pooling/lp-global/long-first-across/backward: {dtype: float32}
      nd.Pooling/lp-global-every/long-last: {dtype: float64}
  - case: nd.Pooling/max-global/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'Check failed: dshape[i] < (2147483647) (4295032832 vs. 2147483647) : Pooling'
    cause: pooling-dimension
    call: 'nd.Pooling(x, pool_type=''max'', p_value=2, global_pool=True); x: float32 (1, 2, 4295032832)'
    happens: 'Check failed: dshape[i] < (2147483647) (4295032832 vs. 2147483647) : Pooling does not support large dimensions (>= 2^31).'
    reproduced: an error at 2^32 + 65,536 elements
  - case: nd.col2im/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: im2col
    call: 'nd.col2im(x, output_size=(2, 2147516416), kernel=(2, 2), stride=(2, 2)); x: float32 (1, 4, 1073758208)'
    happens: a segmentation fault
    reproduced: 'not shown: it needs 32 GiB of ordinary memory'
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: any_size
    says: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305'
    cause: im2col-rank
    happens: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305 TBlob.get_with_shape: Check failed: this->shape_.Size() == static_cast<size_t>(shape.Size()) (1566 vs. 522) : new and old shape do not m'
    reproduced: an error at 8,320 elements
    cases:
    - nd.col2im/3d/vector
    - nd.col2im/3d/vector/backward
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: selu-gradient
    call: 'nd.LeakyReLU(x, act_type=''selu''); x: float32 (8320,); then the gradient of x'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
    cases:
    - nd.LeakyReLU/selu/vector/backward
    - nd.LeakyReLU/selu/vector/native/backward
  - case: nd.LeakyReLU/rrelu/vector/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: rrelu-inputs
    call: 'nd.LeakyReLU(x, act_type=''rrelu'', lower_bound=0.25, upper_bound=0.25); x: float32 (8320,); then the gradient of x'
    happens: a segmentation fault
    reproduced: a crash at 8,320 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305'
    cause: leaky-dimension
    call: 'nd.LeakyReLU(x, gamma=gamma, act_type=''prelu''); x: float32 (2, 2147516416); gamma: float32 (2147516416,)'
    happens: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305 TBlob.get_with_shape: Check failed: this->shape_.Size() == static_cast<size_t>(shape.Size()) (4295032832 vs. 0) : new and old shape do n'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.LeakyReLU/prelu/long-last
    - nd.LeakyReLU/prelu/long-last/backward
    - nd.LeakyReLU/prelu/long-last/backward-gamma
    - nd.LeakyReLU/prelu/long-first
    - nd.LeakyReLU/prelu/long-first/backward
    - nd.LeakyReLU/prelu/long-first/backward-gamma
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: softmax-activation-axis
    call: 'nd.SoftmaxActivation(x); x: float32 (64, 68, 2); then the gradient of x'
    happens: 'wrong value at 0: got -0.3019593, expected -0.1349788'
    reproduced: a wrong answer at 8,320 elements
    cases:
      nd.SoftmaxActivation/rank3-leading/backward: {wrong_from: {'8704': 0}}
      nd.SoftmaxActivation/rank4-axis0/backward: {wrong_from: {'8320': 0}}
      nd.SoftmaxActivation/rank4-axis2/backward: {wrong_from: {'8320': 0}}
      nd.SoftmaxActivation/rank5-axis0/backward: {wrong_from: {'8320': 0}}
  - dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: float32-only
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): ../include/mxnet/././tensor_blob.h:212: Check failed: mshadow::DataType<DType>::kFlag == type_fla'
    reproduced: a crash at 8,320 elements
    cases:
    - nd.SoftmaxActivation/long-first-across/bfloat16
    - nd.SoftmaxActivation/channel/rank3-axis2/bfloat16
  - case: nd.L2Normalization/inline-three-four-five
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    says: 'failed: assert numpy.allclose(unit[at], view(x)[0, at] / numpy.hypot(3, 4)),'
    cause: l2-loop
    call: L2Normalization sees both ends of one long row
    happens: 'failed: assert numpy.allclose(unit[at], view(x)[0, at] / numpy.hypot(3, 4)), unit[[0, -1]] ([1.0000000e+00 3.3961514e+38])'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    wrong_from: {2**32+65536: 0}
    cause: l2-loop
    call: 'nd.L2Normalization(x, eps=0.25); x: float32 (2, 2147516416)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.3542459'
    cases:
      nd.L2Normalization/long-last: {from_size: 2**32+65536, reproduced: 'not shown: it needs 32 GiB of ordinary memory'}
      nd.L2Normalization/row: {from_size: 2**31+65536, reproduced: 'a wrong value at 2^31 + 65,536 elements'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305'
    cause: instance-norm-length
    call: 'nd.InstanceNorm(x, gamma=gamma, beta=beta, eps=0.25); x: float32 (1, 2, 2147516416); gamma: float32 (2,); beta: float32 (2,)'
    happens: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305 TBlob.get_with_shape: Check failed: this->shape_.Size() == static_cast<size_t>(shape.Size()) (4295032832 vs. 18446744069414649856) : new'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.InstanceNorm/long-last
    - nd.InstanceNorm/long-last/backward
    - nd.InstanceNorm/long-last/backward-gamma
    - nd.InstanceNorm/long-last/backward-beta
    - nd.InstanceNorm/row
    - nd.InstanceNorm/row/backward
    - nd.InstanceNorm/row/backward-gamma
    - nd.InstanceNorm/row/backward-beta
  - case: nd.LayerNorm/square/backward-beta
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 1114112
    cause: beta-alone
    call: 'nd.LayerNorm(x, gamma=gamma, beta=beta, axis=1, eps=0.25); x: float32 (1056, 1060); gamma: float32 (1060,); beta: float32 (1060,); then the gradient of beta'
    happens: a wrong gradient
    reproduced: wrong values at 1,114,112 elements
  - case: nd.InstanceNorm/long-first-across/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: float32-only
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): ../include/mxnet/././tensor_blob.h:250: Check failed: mshadow::DataType<DType>::kFlag == type_fla'
    reproduced: a crash at 8,320 elements
  - case: nd.contrib.SyncBatchNorm/vector/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: float32-only
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): ../include/mxnet/././tensor_blob.h:250: Check failed: mshadow::DataType<DType>::kFlag == type_fla'
    reproduced: a crash at 8,320 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size'
    cause: product-shape
    call: 'nd.linalg.gemm2(x, y); x: float32 (2147516416, 2); y: float32 (2, 2)'
    happens: 'File "../include/mxnet/tuple.h", line 423 MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size must be >= -1, while received -2147450880'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.linalg.gemm2/long-first-across
    - nd.linalg.gemm2/long-first-across/backward
    - nd.linalg.gemm2/long-first-across/backward-y
    - nd.linalg.gemm2/large-output/long-last
    - nd.linalg.gemm2/large-output/long-last/backward
    - nd.linalg.gemm2/large-output/long-last/backward-y
    - nd.linalg.gemm2/large-output/long-first
    - nd.linalg.gemm2/large-output/long-first/backward
    - nd.linalg.gemm2/large-output/long-first/backward-y
  - case: nd.khatri_rao/long-first
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size'
    cause: khatri-rao-rows
    call: 'nd.khatri_rao(x, y); x: float32 (1073758208, 2); y: float32 (2, 2)'
    happens: 'File "../include/mxnet/tuple.h", line 423 MXNetError: Check failed: dim_size >= -1 (-2147450880 vs. -1) : shape dim size must be >= -1, while received -2147450880'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.linalg.extractdiag/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 268435456}
    cause: diagonal-offset
    call: 'nd.linalg.extractdiag(x); x: float32 (33555456, 8, 8)'
    happens: 'wrong value at 268,435,456: got 0.703125, expected -0.4296875'
    reproduced: a crash at 2^31 + 65,536 elements
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: diagonal-offset
    call: 'nd.linalg.extractdiag(x); x: float32 (67109888, 8, 8); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.linalg.extractdiag/vector/backward: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.linalg.extractdiag/vector/float64: {dtype: float64, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: diagonal-offset
    call: 'nd.linalg.makediag(x); x: float32 (33555456, 8)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.linalg.makediag/vector: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.linalg.makediag/vector/backward: {dtype: float32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.linalg.makediag/vector/float64: {dtype: float64, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: triangle-index
    call: 'nd.linalg.extracttrian(x); x: float32 (33555456, 8, 8)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.linalg.extracttrian/vector: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.linalg.extracttrian/vector/backward: {dtype: float32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.linalg.extracttrian/vector/float64: {dtype: float64, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    cause: triangle-index
    call: 'nd.linalg.maketrian(x); x: float32 (33555456, 36)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.linalg.maketrian/vector: {from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.linalg.maketrian/vector/backward: {from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.linalg.sumlogdiag/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 33554432}
    cause: log-diagonal-offset
    call: 'nd.linalg.sumlogdiag(x); x: float32 (33555456, 8, 8)'
    happens: 'wrong value at 33,554,432: got -inf, expected 5.335044'
    reproduced: a crash at 2^31 + 65,536 elements
  - mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: log-diagonal-offset
    call: 'nd.linalg.sumlogdiag(x); x: float32 (67109888, 8, 8); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
      nd.linalg.sumlogdiag/vector/backward: {dtype: float32}
      nd.linalg.sumlogdiag/vector/float64: {dtype: float64}
  - case: np.linalg.pinv/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: pinv-default
    call: 'np.linalg.pinv(x); x: float32 (130, 8, 8)'
    happens: a segmentation fault
    reproduced: a crash at 8,320 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: could not create a descriptor for a dilated deconvolution forward'
    cause: deconvolution-descriptor
    call: 'nd.Deconvolution(x, y, stride=(2, 2), kernel=(2, 2), num_filter=1, no_bias=True); x: float32 (1, 1, 1, 1073758208); y: float32 (1, 1, 2, 2)'
    happens: 'MXNetError: could not create a descriptor for a dilated deconvolution forward propagation primitive'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.Deconvolution/long-last
    - nd.Deconvolution/long-last/backward
    - nd.Deconvolution/long-first
    - nd.Deconvolution/long-first/backward
  - case: nd.im2col/square
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash, wrong_value]
    from_size: 2**31+65536
    cause: im2col
    call: 'nd.im2col(x, kernel=(2, 2), stride=(2, 2)); x: float32 (1, 1, 65536, 65540)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: File "src/operator/nn/upsampling.cc", line 49 UpSamplingNearest:'
    cause: upsampling-size
    call: 'nd.UpSampling(x, scale=2, sample_type=''nearest''); x: float32 (1, 1, 1, 1073758208)'
    happens: 'MXNetError: File "src/operator/nn/upsampling.cc", line 49 UpSamplingNearest: Check failed: ow % shape[3] == 0U (-1073692672 vs. 0) : input width of 1073758208does not divide output width of -214745088'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.UpSampling/nearest/long-last
    - nd.UpSampling/nearest/long-last/backward
    - nd.UpSampling/nearest/long-first
    - nd.UpSampling/nearest/long-first/backward
  - case: nd.BilinearSampler/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 2147483629}
    cause: sampler-offset
    call: 'nd.BilinearSampler(x, y); x: float32 (29827072, 2, 6, 6); y: float32 (29827072, 2, 6, 6)'
    happens: 'wrong value at 2,147,483,629 (2^31 - 19): got -0.3304615, expected -0.7653289'
    reproduced: a wrong value at 2^31 + 65,536 elements, with one array as data and grid
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: any_size
    says: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305'
    cause: im2col-rank
    happens: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305 TBlob.get_with_shape: Check failed: this->shape_.Size() == static_cast<size_t>(shape.Size()) (1566 vs. 522) : new and old shape do not m'
    reproduced: an error at 8,320 elements
    cases:
    - nd.im2col/3d/vector
    - nd.im2col/3d/vector/backward
  - case: nd.contrib.interleaved_matmul_selfatt_valatt/vector/backward-y
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: valatt-request
    call: 'nd.contrib.interleaved_matmul_selfatt_valatt(x, y, heads=1); x: float32 (4, 89, 24); y: float32 (89, 4, 4); then the gradient of y'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
  - case: nd.contrib.interleaved_matmul_encdec_qk/vector/backward-y
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: encdec-request
    call: 'nd.contrib.interleaved_matmul_encdec_qk(x, y, heads=1); x: float32 (4, 130, 8); y: float32 (4, 130, 16); then the gradient of y'
    happens: a wrong gradient
    reproduced: wrong values at 8,320 elements
  - case: nd.contrib.sldwin_atten_score/symmetric/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: sliding-count
    call: 'nd.contrib.sldwin_atten_score(x, y, z, w=1, symmetric=True); x: float32 (33555456, 8, 2, 4); y: float32 (33555456, 8, 2, 4); z: int32 (2,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, with arrays shared between arguments to fit the memory
  - case: nd.contrib.sldwin_atten_context/symmetric/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 0}
    cause: sliding-count
    call: 'nd.contrib.sldwin_atten_context(x, y, z, w=1, symmetric=True); x: float32 (33555456, 8, 2, 3); y: float32 (33555456, 8, 2, 4); z: int32 (2,)'
    happens: 'wrong value at 0: got 3.396151e+38, expected -0.526123'
    reproduced: a wrong value at 2^31 + 65,536 elements, with most of one input never written
  - case: nd.contrib.sldwin_atten_mask_like/symmetric/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 0}
    cause: sliding-mask-count
    call: 'nd.contrib.sldwin_atten_mask_like(x, y, z, w=1, symmetric=True); x: float32 (44740608, 8, 2, 3); y: int32 (2,); z: int32 (44740608,)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'ValueError: Check failed: dshape.Size() < (2147483647) (4295032832 vs.'
    cause: ctc-refusal
    call: 'nd.CTCLoss(x, y); x: float32 (4, 67109888, 16); y: float32 (67109888, 2)'
    happens: 'File "src/operator/nn/./ctc_loss-inl.h", line 243 ValueError: Check failed: dshape.Size() < (2147483647) (4295032832 vs. 2147483647) : CTC Loss does not support large tensors where total size >= 2^31.'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.CTCLoss/vector
    - nd.CTCLoss/vector/backward
  - case: nd.contrib.hawkesll/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: hawkes-offset
    call: 'nd.contrib.hawkesll(x, y, z, w, x4, x5, x6, x7); x: float32 (134221824, 2); y: float32 (2,); z: float32 (2,); w: float32 (134221824, 2); x4: float32 (134221824, 16); x5: int32 (134221824, 16); x6: float32 (134221824,); x7: float32 (134221824,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, with one input never written
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Shape inconsistent, Provided = [4295360517], inferred'
    cause: rnn-parameters
    call: 'nd.RNN(x, y, z, state_size=65537, num_layers=1, mode=''rnn_relu''); x: float32 (1, 1, 2); y: float32 (4295360517,); z: float32 (1, 1, 65537)'
    happens: 'MXNetError: Shape inconsistent, Provided = [4295360517], inferred shape=(393221,)'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.RNN/rnn_relu-hidden/vector
    - nd.RNN/rnn_tanh-hidden/vector
    - nd.RNN/gru-hidden/vector
    - nd.RNN/lstm-hidden/vector
  - case: nd.CTCLoss/vector/bfloat16
    dtype: bfloat16
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: float32-only
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): ../include/mxnet/././tensor_blob.h:250: Check failed: mshadow::DataType<DType>::kFlag == type_fla'
    reproduced: a crash at 8,320 elements
  - mxnet: 2.0.0b1
    kinds: [error]
    says: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305'
    cause: overlap-count
    call: 'nd.contrib.box_iou(x, y); x: float32 (67110912, 8, 4); y: float32 (1, 4)'
    happens: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305 TBlob.get_with_shape: Check failed: this->shape_.Size() == static_cast<size_t>(shape.Size()) (2147549184 vs. 18446744071562133504) : new and old shape do not match total elements'
    cases:
      nd.contrib.box_iou/vector: {dtype: float32, from_size: 2**31+65536, reproduced: 'an error at 2^31 + 65,536 elements'}
      nd.contrib.box_iou/vector/float16: {dtype: float16, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.box_iou/vector/float64: {dtype: float64, from_size: 2**32+65536, reproduced: 'an error at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.contrib.ROIAlign/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 2048}
    cause: roi-align-offset
    call: 'nd.contrib.ROIAlign(x, y, spatial_scale=1, pooled_size=(1, 1), sample_ratio=1); x: float32 (524304, 1024, 2, 2); y: float32 (4, 5)'
    happens: 'wrong value at 2,048: got 1, expected -0.1933594'
    reproduced: a crash at 2^31 + 65,536 elements
  - mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: roi-align-offset
    call: 'nd.contrib.ROIAlign(x, y, spatial_scale=1, pooled_size=(1, 1), sample_ratio=1); x: float32 (1048592, 1024, 2, 2); y: float32 (4, 5); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
      nd.contrib.ROIAlign/vector/backward: {dtype: float32}
      nd.contrib.ROIAlign/vector/float64: {dtype: float64}
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: psroi-offset
    call: 'nd.contrib.PSROIPooling(x, y, output_dim=1024, spatial_scale=1, pooled_size=1); x: float32 (524304, 1024, 2, 2); y: float32 (4, 5)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.contrib.PSROIPooling/vector: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.contrib.PSROIPooling/vector/backward: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.PSROIPooling/vector/float64: {dtype: float64, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    cause: to-tensor-offset
    call: 'nd.image.to_tensor(x); x: float32 (46344, 15450, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.image.to_tensor/square: {from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.image.to_tensor/batch/vector: {from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.image.normalize/square
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+468064: 0}
    cause: normalize-length
    call: 'nd.image.normalize(x, mean=0.25, std=2); x: float32 (1, 46344, 46348)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.2304688'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: normalize-length
    call: 'nd.image.normalize(x, mean=0.25, std=2); x: float32 (59653234, 3, 4, 6)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.image.normalize/batch/vector
    - nd.image.normalize/batch/vector/backward
  - case: nd.image.flip_left_right/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: flip-offset
    call: 'nd.image.flip_left_right(x); x: float32 (2, 715838806, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: flip-offset
    call: 'nd.image.flip_top_bottom(x); x: float32 (46344, 15450, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.image.flip_top_bottom/square: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.image.flip_top_bottom/long-first: {dtype: float32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.flip_top_bottom/square/float16: {dtype: float16, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.flip_top_bottom/square/float64: {dtype: float64, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.image.flip_top_bottom/square/int64: {dtype: int64, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.image.flip_top_bottom/square/int32: {dtype: int32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.flip_top_bottom/square/int8: {dtype: int8, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.flip_top_bottom/square/uint8: {dtype: uint8, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.image.random_flip_left_right/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: flip-offset
    call: 'nd.image.random_flip_left_right(x, p=10); x: float32 (2, 715838806, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: flip-offset
    call: 'nd.image.random_flip_top_bottom(x, p=10); x: float32 (46344, 15450, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.image.random_flip_top_bottom/square: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.image.random_flip_top_bottom/long-first: {dtype: float32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.random_flip_top_bottom/square/float16: {dtype: float16, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.random_flip_top_bottom/square/float64: {dtype: float64, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.image.random_flip_top_bottom/square/int64: {dtype: int64, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.image.random_flip_top_bottom/square/int32: {dtype: int32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.random_flip_top_bottom/square/int8: {dtype: int8, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.random_flip_top_bottom/square/uint8: {dtype: uint8, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.image.random_brightness/square
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+560752: 0}
    cause: brightness-length
    call: 'nd.image.random_brightness(x, min_factor=1.5, max_factor=1.5); x: float32 (46344, 15450, 3)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 1.066406'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: nd.image.random_contrast/square
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: contrast-length
    call: 'nd.image.random_contrast(x, min_factor=1.5, max_factor=1.5); x: float32 (46344, 15450, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements
  - case: nd.image.random_color_jitter/square
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+560752: 0}
    cause: brightness-length
    call: 'nd.image.random_color_jitter(x, brightness=1e-06, contrast=0, saturation=0, hue=0); x: float32 (46344, 15450, 3)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.7109375'
    reproduced: a wrong value at 2^31 + 65,536 elements
  - case: nd.image.random_crop/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: resize-offset
    call: 'nd.image.random_crop(x, xrange=(1, 1), yrange=(1, 1), width=4, height=3); x: float32 (59653234, 4, 6, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, in uint8
  - mxnet: 2.0.0b1
    kinds: [crash]
    cause: resize-offset
    call: 'nd.image.resize(x, size=(3, 2), interp=0); x: float32 (29827072, 4, 6, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.image.resize/vector: {dtype: float32, from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements'}
      nd.image.resize/vector/float64: {dtype: float64, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.resize/vector/int32: {dtype: int32, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.image.resize/vector/uint8: {dtype: uint8, from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.image.random_resized_crop/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: resize-offset
    call: 'nd.image.random_resized_crop(x, width=3, height=2, area=(1, 1), ratio=(1.5, 1.5), interp=0); x: float32 (29827072, 4, 6, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements
  - case: mxnet.image.copyMakeBorder/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: border-size
    call: 'mxnet.image.copyMakeBorder(x, top=1, bot=0, left=0, right=0); x: float32 (2, 715838806, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - case: nd.image.random_crop/vector/float16
    dtype: float16
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: opencv-abort
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): src/io/../operator/image/resize-inl.h:136: Check failed: inputs[0].type_flag_ != mshadow::kFloat1'
    reproduced: a crash at 8,320 elements
  - mxnet: 2.0.0b1
    kinds: [wrong_value, crash, error]
    from_size: any_size
    undefined: true
    cause: opencv-dtype
    call: 'nd.image.random_crop(x, xrange=(1, 1), yrange=(1, 1), width=4, height=3); x: int64 (116, 4, 6, 3)'
    happens: 'wrong value at 545: got 27, expected 0'
    reproduced: a wrong answer at 8,320 elements
    cases:
      nd.image.random_crop/vector/int64: {dtype: int64}
      nd.image.random_crop/vector/bfloat16: {dtype: bfloat16}
  - mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: opencv-abort
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): src/io/../operator/image/resize-inl.h:136: Check failed: inputs[0].type_flag_ != mshadow::kFloat1'
    reproduced: a crash at 8,320 elements
    cases:
      nd.image.resize/vector/float16: {dtype: float16}
      nd.image.resize/vector/bool: {dtype: bool}
  - mxnet: 2.0.0b1
    kinds: [wrong_value, crash, error]
    from_size: any_size
    undefined: true
    cause: opencv-dtype
    call: 'nd.image.resize(x, size=(3, 2), interp=0); x: int64 (116, 4, 6, 3)'
    happens: 'wrong value at 1: got 68720197632, expected 68719476740'
    reproduced: a wrong answer at 8,320 elements
    cases:
      nd.image.resize/vector/int64: {dtype: int64}
      nd.image.resize/vector/int8: {dtype: int8}
      nd.image.resize/vector/bfloat16: {dtype: bfloat16}
  - case: nd.image.random_resized_crop/vector/float16
    dtype: float16
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: any_size
    cause: opencv-abort
    happens: 'the process was ended by SIGABRT: terminate called after throwing an instance of ''dmlc::Error'' what(): src/io/../operator/image/resize-inl.h:136: Check failed: inputs[0].type_flag_ != mshadow::kFloat1'
    reproduced: a crash at 8,320 elements
  - mxnet: 2.0.0b1
    kinds: [wrong_value, crash, error]
    from_size: any_size
    undefined: true
    cause: opencv-dtype
    call: 'nd.image.random_resized_crop(x, width=3, height=2, area=(1, 1), ratio=(1.5, 1.5), interp=0); x: int64 (116, 4, 6, 3)'
    happens: 'wrong value at 270: got 27, expected 6597069766683'
    reproduced: a wrong answer at 8,320 elements
    cases:
      nd.image.random_resized_crop/vector/int64: {dtype: int64}
      nd.image.random_resized_crop/vector/int8: {dtype: int8}
      nd.image.random_resized_crop/vector/bfloat16: {dtype: bfloat16}
  - mxnet: 2.0.0b1
    kinds: [wrong_value, crash, error]
    from_size: any_size
    undefined: true
    cause: opencv-dtype
    call: 'nd._internal._cvimresize(x, w=32, h=92, interp=0); x: int64 (92, 16, 3)'
    happens: 'wrong value at 0: got 281474976710657, expected 1'
    cases:
      nd._internal._cvimresize/square/int64: {dtype: int64, reproduced: 'a wrong answer at 8,320 elements'}
      nd._internal._cvimresize/square/int8: {dtype: int8, reproduced: 'a crash at 4,416 elements'}
      nd._internal._cvimresize/square/bool: {dtype: bool, reproduced: 'a crash at 4,416 elements'}
      nd._internal._cvimresize/square/bfloat16: {dtype: bfloat16, reproduced: 'a wrong answer at 8,320 elements'}
  - mxnet: 2.0.0b1
    kinds: [wrong_value, crash, error]
    from_size: any_size
    undefined: true
    cause: opencv-dtype
    call: 'mxnet.image.copyMakeBorder(x, top=1, bot=0, left=0, right=0); x: int64 (92, 32, 3)'
    happens: 'wrong value at 24: got 1, expected 0'
    cases:
      mxnet.image.copyMakeBorder/square/int64: {dtype: int64, reproduced: 'a wrong answer at 8,320 elements'}
      mxnet.image.copyMakeBorder/square/int8: {dtype: int8, reproduced: 'a crash at 8,320 elements'}
      mxnet.image.copyMakeBorder/square/bool: {dtype: bool, reproduced: 'not shown in this dtype, where it comes only now and then; int8 shows the same read'}
      mxnet.image.copyMakeBorder/square/bfloat16: {dtype: bfloat16, reproduced: 'a wrong answer at 8,320 elements'}
  - case: nd.preloaded_multi_sgd_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 2147483648}
    cause: preloaded-index
    call: 'nd.preloaded_multi_sgd_update(x, y, z, w, out=out, num_weights=1); x: float32 (2147549184,); y: float32 (2147549184,); z: float32 (1,); w: float32 (1,); out: float32 (2147549184,)'
    happens: 'wrong value at 2,147,483,648 (2^31 + 0): got 0.0625, expected -0.2617188'
    reproduced: a wrong value at 2^31 + 65,536 elements, with one array as weight and gradient
  - case: nd.preloaded_multi_mp_sgd_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 2147483648}
    cause: preloaded-index
    call: 'nd.preloaded_multi_mp_sgd_update(x, y, z, w, x4, out=out, num_weights=1); x: float16 (2147549184,); y: float16 (2147549184,); z: float32 (2147549184,); w: float32 (1,); x4: float32 (1,); out: float16 (2147549184,)'
    happens: 'wrong value in output 1 at 2,147,483,648 (2^31 + 0): got 0.0625, expected 1.136719'
    reproduced: a wrong value at 2^31 + 65,536 elements, with one array as weight and gradient
  - case: nd.preloaded_multi_sgd_mom_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 2147483648}
    cause: preloaded-index
    call: 'nd.preloaded_multi_sgd_mom_update(x, y, z, w, x4, out=out, momentum=0.75, num_weights=1); x: float32 (2147549184,); y: float32 (2147549184,); z: float32 (2147549184,); w: float32 (1,); x4: float32 (1,); out: float32 (2147549184,)'
    happens: 'wrong value in output 1 at 2,147,483,648 (2^31 + 0): got -4.8125, expected 0.4648438'
    reproduced: a wrong value at 2^31 + 65,536 elements, with one array as weight and gradient
  - case: nd.preloaded_multi_mp_sgd_mom_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: preloaded-index
    call: 'nd.preloaded_multi_mp_sgd_mom_update(x, y, z, w, x4, x5, out=out, momentum=0.75, num_weights=1); x: float16 (4295032832,); y: float16 (4295032832,); z: float32 (4295032832,); w: float32 (4295032832,); x4: float32 (1,); x5: float32 (1,); out: float16 (4295032832,)'
    happens: 'wrong value in output 1 at 0: got 1.261719, expected 0.8515625'
    reproduced: a wrong value at 2^31 + 65,536 elements, with arrays shared between arguments to fit the memory
  - case: nd._internal._mp_adamw_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: adamw-index
    call: 'nd._internal._mp_adamw_update(x, y, z, w, x4, x5, eta=1, lr=0.25, beta1=0.75, beta2=0.75, epsilon=0.125); x: float16 (4295032832,); y: float16 (4295032832,); z: float32 (4295032832,); w: float32 (4295032832,); x4: float32 (4295032832,); x5: float32 (1,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, with arrays shared between arguments to fit the memory
  - case: nd._internal._multi_adamw_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: multi-adamw-index
    call: 'nd._internal._multi_adamw_update(x, y, z, w, x4, out=out, etas=(1,), lrs=(0.25,), wds=(0,), num_weights=1, beta1=0.75, beta2=0.75, epsilon=0.125); x: float32 (4295032832,); y: float32 (4295032832,); z: float32 (4295032832,); w: float32 (4295032832,); x4: float32 (1,); out: float32 (4295032832,)'
    happens: 'wrong value in output 1 at 0: got 0.7373259, expected 0.7109375'
    reproduced: a wrong value at 2^31 + 65,536 elements, with arrays shared between arguments to fit the memory
  - case: nd._internal._multi_mp_adamw_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: multi-adamw-index
    call: 'nd._internal._multi_mp_adamw_update(x, y, z, w, x4, x5, out=out, etas=(1,), lrs=(0.25,), wds=(0,), num_weights=1, beta1=0.75, beta2=0.75, epsilon=0.125); x: float16 (4295032832,); y: float16 (4295032832,); z: float32 (4295032832,); w: float32 (4295032832,); x4: float32 (4295032832,); x5: float32 (1,); out: float16 (4295032832,)'
    happens: 'wrong value in output 1 at 0: got -0.1376953, expected -0.1640625'
    reproduced: a wrong value at 2^31 + 65,536 elements, with arrays shared between arguments to fit the memory
  - case: nd._internal._mp_adabelief_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: adabelief-index
    call: 'nd._internal._mp_adabelief_update(x, y, z, w, x4, x5, eta=1, lr=0.25, beta1=0.75, beta2=0.75, epsilon=0.125); x: float16 (4295032832,); y: float16 (4295032832,); z: float32 (4295032832,); w: float32 (4295032832,); x4: float32 (4295032832,); x5: float32 (1,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, with arrays shared between arguments to fit the memory
  - case: nd._internal._multi_adabelief_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: multi-adabelief-index
    call: 'nd._internal._multi_adabelief_update(x, y, z, w, x4, out=out, etas=(1,), lrs=(0.25,), wds=(0,), num_weights=1, beta1=0.75, beta2=0.75, epsilon=0.125); x: float32 (4295032832,); y: float32 (4295032832,); z: float32 (4295032832,); w: float32 (4295032832,); x4: float32 (1,); out: float32 (4295032832,)'
    happens: 'wrong value in output 1 at 0: got 0.7363635, expected 0.7109375'
    reproduced: a wrong value at 2^31 + 65,536 elements, with arrays shared between arguments to fit the memory
  - case: nd._internal._multi_mp_adabelief_update/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: multi-adabelief-index
    call: 'nd._internal._multi_mp_adabelief_update(x, y, z, w, x4, x5, out=out, etas=(1,), lrs=(0.25,), wds=(0,), num_weights=1, beta1=0.75, beta2=0.75, epsilon=0.125); x: float16 (4295032832,); y: float16 (4295032832,); z: float32 (4295032832,); w: float32 (4295032832,); x4: float32 (4295032832,); x5: float32 (1,); out: float16 (4295032832,)'
    happens: 'wrong value in output 1 at 0: got -0.1386719, expected -0.1640625'
    reproduced: a wrong value at 2^31 + 65,536 elements, with arrays shared between arguments to fit the memory
  - mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: any_size
    cause: rmsprop-states
    call: 'nd.rmspropalex_update(x, y, z, w, x4, rho=0.75, momentum=0.75, epsilon=0.125, lr=0.25); x: float32 (8320,); y: float32 (8320,); z: float32 (8320,); w: float32 (8320,); x4: float32 (8320,)'
    happens: wrong values
    cases:
      nd.rmspropalex_update/vector: {dtype: float32, reproduced: 'wrong values at 8,320 elements'}
      nd.rmspropalex_update/vector/float16: {dtype: float16, wrong_from: {'8320': 0}, reproduced: 'a wrong answer at 8,320 elements'}
      nd.rmspropalex_update/vector/float64: {dtype: float64, wrong_from: {'8320': 0}, reproduced: 'a wrong answer at 8,320 elements'}
  - case: nd.contrib.quantize_v2/inline-nearest-step
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    says: 'failed: assert numpy.allclose(steps[at], 127.5 * view(x)[at], atol=0.51)'
    cause: quantize-reorder
    call: quantize rounds each element to the nearest step
    happens: 'failed: assert numpy.allclose(steps[at], 127.5 * view(x)[at], atol=0.51)'
    reproduced: a wrong value at 2^32 + 65,536 elements
  - case: nd.contrib.quantize/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 65536}
    cause: quantize-reorder
    call: 'nd.contrib.quantize(x, y, z, out_type=''int8'')[0]; x: float32 (4295032832,); y: float32 (1,); z: float32 (1,)'
    happens: 'wrong value at 65,536: got 127, expected -5'
    reproduced: a wrong value at 2^32 + 65,536 elements, with most of the input never written
  - case: nd.contrib.quantize_v2/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 65536}
    cause: quantize-reorder
    call: 'nd.contrib.quantize_v2(x, out_type=''int8'', min_calib_range=-127.5, max_calib_range=127.5)[0]; x: float32 (4295032832,)'
    happens: 'wrong value at 65,536: got 127, expected -5'
    reproduced: a wrong value at 2^32 + 65,536 elements
  - case: nd.contrib.dequantize/vector
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 65536}
    cause: quantize-reorder
    call: 'nd.contrib.dequantize(x, y, z); x: int8 (4295032832,); y: float32 (1,); z: float32 (1,)'
    happens: 'wrong value at 65,536: got 3.396151e+38, expected -5'
    reproduced: a wrong value at 2^32 + 65,536 elements
  - case: nd.contrib.requantize/vector
    dtype: int32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 65536}
    cause: quantize-reorder
    call: 'nd.contrib.requantize(x, y, z, min_calib_range=-127.5, max_calib_range=127.5)[0]; x: int32 (4295032832,); y: float32 (1,); z: float32 (1,)'
    happens: 'wrong value at 65,536: got 127, expected -5'
    reproduced: a wrong value at 2^32 + 65,536 elements, with most of the input never written
  - case: nd.contrib.quantized_reshape/square
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**31+65536
    says: 'MXNetError: Check failed: dim_size >= -1 (-2147015584 vs. -1) : shape dim size'
    cause: reshape-shape
    call: 'nd.contrib.quantized_reshape(x, y, z, shape=(-1,))[0]; x: int8 (46344, 46348); y: float32 (1,); z: float32 (1,)'
    happens: 'File "../include/mxnet/tuple.h", line 423 MXNetError: Check failed: dim_size >= -1 (-2147015584 vs. -1) : shape dim size must be >= -1, while received -2147015584'
    reproduced: an error at 2^31 + 65,536 elements
  - dtype: int8
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: reshape-infer
    call: 'nd.contrib.quantized_reshape(x, y, z, shape=(-1,))[0]; x: int8 (65536, 65540); y: float32 (1,); z: float32 (1,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.contrib.quantized_reshape/square: {reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.quantized_reshape/long-last: {reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.quantized_reshape/long-first: {reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.quantized_reshape/tall: {reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
  - case: nd.contrib.intgemm_prepare_data/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 65536}
    cause: intgemm-index
    call: 'nd.contrib.intgemm_prepare_data(x, y); x: float32 (4295032832,); y: float32 (1,)'
    happens: 'wrong value at 65,536: got 127, expected -5'
    reproduced: a wrong value at 2^32 + 65,536 elements, with most of the input never written
  - case: nd.contrib.intgemm_prepare_weight/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 67108864}
    cause: intgemm-index
    call: 'weight = nd.contrib.intgemm_prepare_weight(x, y); nd.contrib.intgemm_fully_connected(nd.ones((1, 64), dtype=''int8''), weight, num_hidden=len(x), no_bias=True, out_type=''int32''); x: float32 (67109888, 64); y: float32 (1,)'
    happens: 'wrong value at 67,108,864: got 42, expected 90'
    reproduced: a wrong value at 2^32 + 65,536 elements
  - case: nd.contrib.intgemm_fully_connected/vector
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 536870912}
    cause: intgemm-index
    call: 'nd.contrib.intgemm_fully_connected(x, y, num_hidden=8, no_bias=True, out_type=''int32''); x: int8 (67109888, 64); y: int8 (8, 64)'
    happens: 'wrong value at 536,870,912: got 138, expected 252'
    reproduced: a wrong value at 2^32 + 65,536 elements
  - case: npx.savez/vector
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: stoi'
    cause: npy-shape
    call: 'npx.load(path)[''x'']; x: int8 (4295032832,)'
    happens: 'MXNetError: stoi'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - case: npx.save/vector
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: stoi'
    cause: npy-shape
    call: 'npx.load(path); x: int8 (4295032832,)'
    happens: 'MXNetError: stoi'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - case: gluon.Block.save_parameters/vector
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'ValueError: MXNetError: stoi'
    cause: npy-shape
    call: 'loaded.weight.data(); x: int8 (4295032832,)'
    happens: 'ValueError: MXNetError: stoi'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: split-offset
    call: 'np.split(x, 2, axis=0); x: float32 (2, 2147516416)'
    happens: 'wrong value in output 2 at 0: got 0.1015625, expected 0.09375'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
      np.split/long-last-across: {wrong_from: {2**32+65536: 0}}
      np.split/at/tall: {}
  - case: np.split/int8/tall
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [crash, wrong_value]
    from_size: 2**32+65536
    cause: split-offset
    call: 'np.split(x, 2, axis=0); x: int8 (100000000, 50)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: np.split/int8/long-first-across
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: split-reorder
    call: 'np.split(x, 2, axis=1); x: int8 (2147516416, 2)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: split-offset
    call: 'np.vsplit(x, 2); x: float32 (2, 2147516416)'
    happens: 'wrong value in output 2 at 0: got 0.1015625, expected 0.09375'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - np.vsplit/long-last-across
    - np.vsplit/tall
  - case: NDArray.__getitem__/far/vector/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: slice-position
    call: 'NDArray.__getitem__(x, slice(4295032823, 4295032831, None)); x: float32 (4295032832,); then the gradient of x'
    happens: 'wrong value at 65,527: got -0.65625, expected -0'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    cause: slice-like-rows
    call: 'nd.slice_like(x, y); x: float32 (2147516416, 2); y: float32 (2147516415, 2)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.7109375'
    cases:
      nd.slice_like/long-first: {from_size: 2**32+65536, wrong_from: {2**32+65536: 0}, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.slice_like/column: {from_size: 2**31+65536, wrong_from: {2**31+65536: 0}, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
  - dtype: int8
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    cause: index-copy-gradient
    call: 'nd.contrib.index_copy(x, y, z); x: int8 (2147516416, 2); y: int64 (6,); z: int8 (6, 2); then the gradient of x'
    happens: 'wrong value at 8: got 0, expected 114'
    cases:
      nd.contrib.index_copy/long-first/backward: {from_size: 2**32+65536, wrong_from: {2**32+65536: 8}, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_copy/long-first/backward-z: {from_size: 2**31+65536, wrong_from: {2**32+65536: 4}, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_copy/tall/backward: {from_size: 2**32+65536, wrong_from: {'5000000000': 4}, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_copy/column/backward: {from_size: 2**32+65536, wrong_from: {2**32+65536: 9}, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.contrib.index_copy/column/backward-z: {from_size: 2**31+65536, wrong_from: {2**32+65536: 1}, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
  - case: np.take/row
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: 2**31+65536
    wrong_from: {2**32+65536: 2}
    cause: take-axis
    call: 'np.take(x, y, axis=1); x: float32 (1, 4295032832); y: int64 (5,)'
    happens: 'wrong value at 2: got -0.09375, expected -0.9453125'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: slice-position
    call: 'np.ndarray.__getitem__(x, slice(4295032823, 4295032831, None)); x: float32 (4295032832,)'
    happens: 'wrong value at 0: got -0.28125, expected -0.84375'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
    cases:
      np.ndarray.__getitem__/far/vector: {wrong_from: {2**32+65536: 0}}
      np.ndarray.__getitem__/far/vector/backward: {}
  - case: npi.advanced_indexing_multiple/long-last-across
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: indexing-row-length
    call: 'npi.advanced_indexing_multiple(x, y); x: float32 (2, 2147516416); y: int64 (1, 2)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.7109375'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.contrib.boolean_mask/column
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: boolean-mask-row
    call: 'nd.contrib.boolean_mask(x, y); x: float32 (2147549184, 1); y: bool (2147549184,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    cause: mask-length
    call: 'nd.SequenceMask(x, y, axis=1, value=126, use_sequence_length=True); x: float32 (2, 2147516416); y: int64 (2,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.SequenceMask/lengths/long-last: {from_size: 2**32+65536, reproduced: 'a crash at 2^32 + 65,536 elements, on mapped inputs'}
      nd.SequenceMask/lengths/row: {from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
  - case: nd.SequenceMask/lengths/column
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: 2**31+65536
    wrong_from: {2**32+65536: 65025}
    cause: mask-length
    call: 'nd.SequenceMask(x, y, axis=0, value=126, use_sequence_length=True); x: float32 (4295032832, 1); y: int64 (1,)'
    happens: 'wrong value at 65,025: got 126, expected -0.28125'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: pool-position
    call: 'nd.Pooling(x, pool_type=''sum'', p_value=2, kernel=(2, 2), stride=(2, 2)); x: float32 (1, 1, 46344, 46348)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.Pooling/sum/square
    - nd.Pooling/sum/tall
    - nd.Pooling/lp/square
    - nd.Pooling/lp/tall
    - nd.Pooling/max/tall/native
    - nd.Pooling/avg/square/native
    - nd.Pooling/avg/tall/native
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: im2col
    call: 'nd.col2im(x, output_size=(46344, 46348), kernel=(2, 2), stride=(2, 2)); x: float32 (1, 4, 536987928)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.col2im/square
    - nd.col2im/square/backward
    - nd.col2im/long-last
    - nd.col2im/long-last/backward
    - nd.col2im/long-first
  - case: nd.softmax/vector/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: softmax-gradient-axis
    call: 'nd.softmax(x, axis=0); x: float32 (2147549184,); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    cause: l2-loop
    call: 'nd.L2Normalization(x, eps=0.25, mode=''channel''); x: float32 (1, 2147516416, 2)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.2704493'
    cases:
      nd.L2Normalization/channel/long-first: {from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.L2Normalization/channel/row: {from_size: 2**31+65536, wrong_from: {2**31+65536: 0}, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.L2Normalization/channel/column: {from_size: 2**31+65536, wrong_from: {2**31+65536: 0}, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.L2Normalization/spatial/row: {from_size: 2**31+65536, wrong_from: {2**31+65536: 0}, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: im2col
    call: 'nd.im2col(x, kernel=(2, 2), stride=(2, 2)); x: float32 (1, 1, 46344, 46348); then the gradient of x'
    happens: 'wrong value at 64: got 3.396151e+38, expected 0.1015625'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
      nd.im2col/square/backward: {wrong_from: {2**31+468064: 64}}
      nd.im2col/long-last/backward: {wrong_from: {2**31+65536: 64}}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash, wrong_value]
    cause: im2col
    call: 'nd.im2col(x, kernel=(2, 2), stride=(2, 2)); x: float32 (1, 1, 2, 2147516416)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.im2col/long-last: {from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.im2col/long-first: {from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.im2col/tall: {from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: 2**31+65536
    cause: to-tensor-offset
    call: 'nd.image.to_tensor(x); x: float32 (65536, 21847, 3)'
    happens: 'wrong value at 327,680: got 3.396151e+38, expected 0.003431373'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.image.to_tensor/square
    - nd.image.to_tensor/tall
  - case: nd.image.to_tensor/long-first
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: to-tensor-offset
    call: 'nd.image.to_tensor(x); x: float32 (357924864, 2, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: normalize-length
    call: 'nd.image.normalize(x, mean=0.25, std=2); x: float32 (1, 2, 1073774592)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.2304688'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
      nd.image.normalize/long-last: {wrong_from: {2**31+65536: 0}}
      nd.image.normalize/long-first: {}
      nd.image.normalize/tall: {}
      nd.image.normalize/tall/backward: {wrong_from: {'2500038200': 0}}
  - case: nd.image.flip_top_bottom/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: flip-offset
    call: 'nd.image.flip_top_bottom(x); x: float32 (2, 715838806, 3)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.921875'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.image.flip_top_bottom/tall
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: flip-offset
    call: 'nd.image.flip_top_bottom(x); x: float32 (33333334, 50, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.image.random_flip_top_bottom/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: flip-offset
    call: 'nd.image.random_flip_top_bottom(x, p=10); x: float32 (2, 715838806, 3)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.921875'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.image.random_flip_top_bottom/tall
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: flip-offset
    call: 'nd.image.random_flip_top_bottom(x, p=10); x: float32 (33333334, 50, 3)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: brightness-length
    call: 'nd.image.random_brightness(x, min_factor=1.5, max_factor=1.5); x: float32 (2, 715838806, 3)'
    happens: 'wrong value at 65,540: got 3.396151e+38, expected -0.8085938'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.image.random_brightness/long-last
    - nd.image.random_brightness/long-first
    - nd.image.random_brightness/tall
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: contrast-length
    call: 'nd.image.random_contrast(x, min_factor=1.5, max_factor=1.5); x: float32 (2, 357924864, 3)'
    happens: 'the process was ended by SIGSEGV: src/storage/storage.cc:202: Using Pooled (Naive) StorageManager for CPU Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.image.random_contrast/long-last
    - nd.image.random_contrast/long-first
  - case: nd.image.random_contrast/tall
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value, crash]
    from_size: 2**31+65536
    cause: contrast-length
    call: 'nd.image.random_contrast(x, min_factor=1.5, max_factor=1.5); x: float32 (33333334, 50, 3)'
    happens: 'wrong value at 1,069,547,520: got 3.396151e+38, expected 0.984375'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: brightness-length
    call: 'nd.image.random_color_jitter(x, brightness=1e-06, contrast=0, saturation=0, hue=0); x: float32 (2, 715838806, 3)'
    happens: 'wrong value at 65,540: got 3.396151e+38, expected -0.5390625'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.image.random_color_jitter/long-last
    - nd.image.random_color_jitter/long-first
    - nd.image.random_color_jitter/tall
  - case: nd._internal._cvimresize/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 1073741826}
    cause: opencv-row-offset
    call: 'nd._internal._cvimresize(x, w=357924864, h=2, interp=0); x: float32 (2, 178962432, 3)'
    happens: 'wrong value at 1,073,741,826 (2^31 - 1,073,741,822): got -0.4921875, expected -0.9921875'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
  - case: nd.contrib.quantize/vector/native
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: quantize-reorder
    call: 'nd.contrib.quantize(x, y, z, out_type=''int8'')[0]; x: float32 (4295032832,); y: float32 (1,); z: float32 (1,)'
    happens: 'wrong value at 65,536: got 127, expected -5'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.contrib.quantize_v2/vector/native
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: quantize-reorder
    call: 'nd.contrib.quantize_v2(x, out_type=''int8'', min_calib_range=-127.5, max_calib_range=127.5)[0]; x: float32 (4295032832,)'
    happens: 'wrong value at 65,536: got 127, expected -5'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.contrib.dequantize/vector/native
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: quantize-reorder
    call: 'nd.contrib.dequantize(x, y, z); x: int8 (4295032832,); y: float32 (1,); z: float32 (1,)'
    happens: 'wrong value at 65,536: got 3.396151e+38, expected -5'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.contrib.requantize/vector/native
    dtype: int32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: quantize-reorder
    call: 'nd.contrib.requantize(x, y, z, min_calib_range=-127.5, max_calib_range=127.5)[0]; x: int32 (4295032832,); y: float32 (1,); z: float32 (1,)'
    happens: 'wrong value at 65,536: got 127, expected -5'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.contrib.allclose/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**31+65536
    says: Memory allocation failed
    cause: allclose-count
    call: 'nd.contrib.allclose(x, y); x: float32 (2147549184,); y: float32 (2147549184,)'
    happens: 'MXNetError: Memory allocation failed Cannot allocate memory'
    reproduced: an error at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    wrong_from: {2**32+65536: 0}
    cause: arg-index
    call: 'nd.argmax(x, axis=1); x: float32 (2, 2147516416)'
    happens: 'wrong value at 0: got -2147451136, expected 2147516160'
    cases:
      nd.argmax/long-last: {from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.argmax/long-first: {from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.argmax/row: {from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.argmax/column: {from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    wrong_from: {2**32+65536: 0}
    cause: arg-index
    call: 'nd.argmin(x, axis=1); x: float32 (2, 2147516416)'
    happens: 'wrong value at 0: got -2147451136, expected 2147516160'
    cases:
      nd.argmin/long-last: {from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.argmin/long-first: {from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.argmin/row: {from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.argmin/column: {from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
      nd.argmin/vector: {from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
  - dtype: int8
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'ValueError: Check failed: shape.Size() < (2147483647) (4295032832 vs.'
    cause: repeat-refused
    call: 'np.repeat(x, repeats=2, axis=0); x: int8 (1, 2147516416)'
    happens: 'File "src/operator/numpy/./np_repeat_op-inl.h", line 115 ValueError: Check failed: shape.Size() < (2147483647) (4295032832 vs. 2147483647) : np.repeat does not support large input tensors (containing '
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - np.repeat/long-last-across
    - np.repeat/count/tall
  - case: np.repeat/count/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_shape]
    from_size: 2**32+65536
    says: 'wrong shape: got (65536,), expected (4295032832,)'
    cause: repeat-counts
    call: 'np.repeat(x, repeats=4295032832, axis=0); x: float32 (1,)'
    happens: 'wrong shape: got (65536,), expected (4295032832,)'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: np.split/long-first-across
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 0}
    cause: split-reorder
    call: 'np.split(x, 2, axis=1); x: float32 (2147516416, 2)'
    happens: 'wrong value in output 1 at 0: got 3.396151e+38, expected 0.7109375'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.take/long-first-across
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 0}
    cause: take-outer
    call: 'nd.take(x, y, axis=1); x: float32 (2147516416, 2); y: int64 (2,)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.7109375'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.take/many/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 0}
    cause: take-axis
    call: 'nd.take(x, y, axis=1); x: float32 (2, 8); y: int64 (2147516416,)'
    happens: 'wrong value at 0: got 3.396151e+38, expected -0.6640625'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: slice-reorder
    call: 'nd.slice(x, begin=(1, None), end=(4295032832, None)); x: float32 (4295032832, 1)'
    happens: 'wrong value at 65,535: got 3.396151e+38, expected 0.6015625'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.slice/column
    - nd.slice/vector
  - case: np.take/long-first-across
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    wrong_from: {2**32+65536: 0}
    cause: take-outer
    call: 'np.take(x, y, axis=1); x: float32 (2147516416, 2); y: int64 (2,)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.7109375'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.contrib.boolean_mask/long-first/backward
    dtype: int8
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: boolean-mask-row
    call: 'nd.contrib.boolean_mask(x, y); x: int8 (2147516416, 2); y: bool (2147516416,); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    wrong_from: {2**32+65536: 0}
    cause: arg-index
    call: 'nd.argmax_channel(x); x: float32 (2, 2147516416)'
    happens: 'wrong value at 0: got -2147451136, expected 2147516160'
    cases:
      nd.argmax_channel/long-last: {from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.argmax_channel/row: {from_size: 2**31+65536, reproduced: 'a wrong answer at 2^31 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: mask-length
    call: 'nd.SequenceMask(x, y, axis=1, value=126, use_sequence_length=True); x: float32 (1, 2147549184); y: int64 (1,); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.SequenceMask/lengths/row/backward
    - nd.SequenceMask/lengths/column/backward
  - case: nd.dot/row/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**31+65536
    says: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305'
    cause: dot-dimensions
    call: 'nd.dot(x, y, transpose_a=False); x: float32 (1, 2147549184); y: float32 (2147549184, 1); then the gradient of x'
    happens: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305 TBlob.get_with_shape: Check failed: this->shape_.Size() == static_cast<size_t>(shape.Size()) (1 vs. 0) : new and old shape do not match '
    reproduced: an error at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    cause: pool-position
    call: 'nd.Pooling(x, pool_type=''sum'', p_value=2, kernel=(2, 2), stride=(2, 2)); x: float32 (1, 1, 46344, 46348); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    cases:
      nd.Pooling/sum/square/backward: {from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.Pooling/sum/tall/backward: {from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.Pooling/lp/square/backward: {from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.Pooling/lp/tall/backward: {from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
      nd.Pooling/max/square/native: {from_size: 2**32+65536, reproduced: 'a wrong answer at 2^32 + 65,536 elements, on mapped inputs'}
      nd.Pooling/avg/square/native/backward: {from_size: 2**31+65536, reproduced: 'a crash at 2^31 + 65,536 elements, on mapped inputs'}
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: im2col
    call: 'nd.col2im(x, output_size=(2147516416, 2), kernel=(2, 2), stride=(2, 2)); x: float32 (1, 4, 1073758208); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.col2im/long-first/backward
    - nd.col2im/tall
    - nd.col2im/tall/backward
  - case: nd.L2Normalization/row/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 0}
    cause: l2-loop
    call: 'nd.L2Normalization(x, eps=0.25); x: float32 (1, 2147549184); then the gradient of x'
    happens: 'wrong value at 0: got nan, expected -0.0003907248'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
  - case: nd.contrib.sldwin_atten_score/symmetric/vector
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**32+65536: 0}
    cause: sliding-count
    call: 'nd.contrib.sldwin_atten_score(x, y, z, w=1, symmetric=True); x: float32 (67109888, 8, 2, 4); y: float32 (67109888, 8, 2, 4); z: int32 (2,)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - case: nd.image.to_tensor/long-last
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: to-tensor-offset
    call: 'nd.image.to_tensor(x); x: float32 (2, 715838806, 3)'
    happens: 'wrong value at 65,540: got 3.396151e+38, expected 0.003033088'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    cause: normalize-length
    call: 'nd.image.normalize(x, mean=0.25, std=2); x: float32 (1, 65536, 65540); then the gradient of x'
    happens: 'wrong value at 262,144: got 3.396151e+38, expected 0.2460938'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.image.normalize/square/backward
    - nd.image.normalize/long-last/backward
    - nd.image.normalize/long-first/backward
  - case: gluon.nn.Dense/large-output/row/native/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**33+131072
    says: 'MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max()'
    cause: hidden-count
    call: 'layer(x); x: float32 (1, 2); weight: float32 (4295032832, 2); bias: float32 (4295032832,); then the gradient of x'
    happens: 'File "../include/mxnet/runtime/packed_func.h", line 423 MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max() (4295032832 vs. 2147483647) :'
    reproduced: an error at 2^33 + 131,072 elements, on mapped inputs
  - case: np.tri/long-first
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: triangle-offset
    call: np.tri(2147516416, 2, -2147516407)
    happens: 'wrong value at 0: got 1, expected 0'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - case: NDArray.tostype/row_sparse/column
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: storage-row
    call: 'NDArray.tostype(x, stype=''row_sparse''); x: float32 (2147549184, 1)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^31 + 65,536 elements, on mapped inputs
  - case: NDArray.__getitem__/long-first/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: slice-gradient
    call: 'NDArray.__getitem__(x, slice(1, 2147516416, None)); x: float32 (2147516416, 2); then the gradient of x'
    happens: 'wrong value at 2: got 0, expected -0.65625'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: mask-length
    call: 'nd.SequenceMask(x, y, axis=1, value=126, use_sequence_length=True); x: float32 (2, 2147516416); y: int64 (2,); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.SequenceMask/lengths/long-last/backward
    - nd.SequenceMask/lengths/long-first/backward
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: mask-batch
    call: 'nd.SequenceMask(x, y, axis=0, value=126, use_sequence_length=True); x: float32 (2, 2147516416); y: int64 (2147516416,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.SequenceMask/lengths/long-last-across
    - nd.SequenceMask/lengths/long-first-across
  - case: nd.dot/large-output/long-last/backward-y
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305'
    cause: dot-dimensions
    call: 'nd.dot(x, y); x: float32 (2, 2); y: float32 (2, 2147516416); then the gradient of y'
    happens: 'MXNetError: File "../include/mxnet/././tensor_blob.h", line 305 TBlob.get_with_shape: Check failed: this->shape_.Size() == static_cast<size_t>(shape.Size()) (4295032832 vs. 18446744069414649856) : new'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 2147548928}
    cause: softmax-output-label
    call: 'nd.SoftmaxOutput(x, y); x: float32 (1, 2147549184); y: float32 (1,); then the gradient of x'
    happens: 'wrong value at 2,147,548,928 (2^31 + 65,280): got 0.310022, expected -0.689978'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.SoftmaxOutput/row/backward
    - nd.SoftmaxOutput/row/native/backward
  - case: nd.L2Normalization/long-last/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: l2-loop
    call: 'nd.L2Normalization(x, eps=0.25); x: float32 (2, 2147516416); then the gradient of x'
    happens: 'wrong value at 0: got nan, expected -0.0003907241'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: im2col
    call: 'nd.im2col(x, kernel=(2, 2), stride=(2, 2)); x: float32 (1, 1, 1073774592, 2); then the gradient of x'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
    cases:
    - nd.im2col/long-first/backward
    - nd.im2col/tall/backward
  - case: nd.sparse.retain/row_sparse/long-first
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: storage-row
    call: 'nd.sparse.retain(x, y); x: float32 (2147516416, 2); y: int64 (3,)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.sparse.sum/csr/long-first
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: storage-row
    call: 'nd.sparse.sum(x, axis=0); x: float32 (2147516416, 2)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - case: nd.sparse.adagrad_update/row_sparse/long-first
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**32+65536
    cause: storage-row
    call: 'nd.sparse.adagrad_update(x, y, z, lr=0.25, epsilon=1e-7, out=x); x: float32 (2147516416, 2); y: float32 (2147516416, 2); z: float32 (2147516416, 2)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a crash at 2^32 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**32+65536
    says: 'MXNetError: Invalid Parameter format for num_hidden expect int but'
    cause: hidden-count
    call: 'nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=2147516416); x: float32 (2, 2); weight: float32 (2147516416, 2); bias: float32 (2147516416,); then the gradient of weight'
    happens: 'MXNetError: Invalid Parameter format for num_hidden expect int but value=''2147516416'', in operator FullyConnected(name="", num_hidden="2147516416")'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.FullyConnected/large-weight/long-first-across/native/backward-weight
    - nd.FullyConnected/large-output/long-last/native/backward-weight
  - case: gluon.nn.Dense/large-output/row/native/backward-weight
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [error]
    from_size: 2**33+131072
    says: 'MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max()'
    cause: hidden-count
    call: 'layer(x); x: float32 (1, 2); weight: float32 (4295032832, 2); bias: float32 (4295032832,); then the gradient of weight'
    happens: 'File "../include/mxnet/runtime/packed_func.h", line 423 MXNetError: Check failed: value_.v_int64 <= std: :numeric_limits<int>::max() (4295032832 vs. 2147483647) :'
    reproduced: an error at 2^33 + 131,072 elements, on mapped inputs
  - case: nd.Pooling/max/square/native/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+468064: 2147483649}
    cause: pool-position
    call: 'nd.Pooling(x, pool_type=''max'', p_value=2, kernel=(2, 2), stride=(2, 2)); x: float32 (1, 1, 46344, 46348); then the gradient of x'
    happens: 'wrong value at 2,147,483,649 (2^31 + 1): got 0, expected -0.0390625'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
  - case: nd.Deconvolution/square/native
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31+65536
    cause: im2col
    call: 'nd.Deconvolution(x, y, stride=(2, 2), kernel=(2, 2), num_filter=1, no_bias=True); x: float32 (1, 1, 23172, 23174); y: float32 (1, 1, 2, 2)'
    happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: l2-loop
    call: 'nd.L2Normalization(x, eps=0.25, mode=''channel''); x: float32 (1, 2, 2147516416)'
    happens: 'wrong value at 0: got 3.396151e+38, expected 0.8132459'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs
    cases:
    - nd.L2Normalization/channel/long-last-across
    - nd.L2Normalization/spatial/long-first-across
  - dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: slice-gradient
    call: 'nd.slice(x, begin=(4295032831, None), end=(None, None), step=(-2, None)); x: float32 (4295032832, 1); then the gradient of x'
    happens: 'wrong value at 1: got 0, expected -0.3359375'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs, with the gradient in a file
    cases:
    - nd.slice/step/column/backward
    - nd.slice/long-first-across/native/backward
  - case: nd.SoftmaxOutput/long-last/native/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**32+65536
    cause: softmax-output-label
    call: 'nd.SoftmaxOutput(x, y); x: float32 (2, 2147516416); y: float32 (2,); then the gradient of x'
    happens: 'wrong value at 2,147,516,160 (2^31 + 32,512): got 0.310022, expected -0.689978'
    reproduced: a wrong answer at 2^32 + 65,536 elements, on mapped inputs, with the gradient in a file
  - case: nd.Deconvolution/long-last/native/backward
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [wrong_value]
    from_size: 2**31+65536
    wrong_from: {2**31+65536: 536854528}
    cause: im2col
    call: 'nd.Deconvolution(x, y, stride=(2, 2), kernel=(2, 2), num_filter=1, no_bias=True); x: float32 (1, 1, 1, 536887296); y: float32 (1, 1, 2, 2); then the gradient of x'
    happens: 'wrong value at 536,854,528: got inf, expected 3.466675'
    reproduced: a wrong answer at 2^31 + 65,536 elements, on mapped inputs, with the output and the gradient in files
