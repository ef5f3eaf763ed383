# Confirmed faults of MXNet. Nearly all of them are rules, in largetensor/libraries/mxnet/rules. This file has what a rule cannot say:
# faults of one processor, and the notebook's inline checks, whose calls no rule can read. docs/formats.md describes the entries.
format: 1
rules: true
causes:
  openblas-buffer:
    source: tools/dependencies/openblas.sh:22
    why: The wheel has OpenBLAS 0.3.10, whose buffer is too small for the kernels that it picks on some processors (OpenBLAS issue 2728).
      There, a product with many rows crashes, far below 2^31 elements too.
processors:
- processor: AuthenticAMD family 25 with AVX-512
  unless_set: OPENBLAS_CORETYPE
  mxnet: 2.0.0b1
  kinds: [crash]
  operators: [gluon.nn.Conv2D, gluon.nn.Dense, gluon.nn.HybridSequential, gluon.rnn.GRU, nd.Convolution, nd.Deconvolution, nd.FullyConnected,
    nd.RNN, nd.batch_dot, nd.contrib.interleaved_matmul_encdec_qk, nd.contrib.interleaved_matmul_encdec_valatt, nd.contrib.interleaved_matmul_selfatt_qk,
    nd.contrib.interleaved_matmul_selfatt_valatt, nd.dot, nd.linalg.gemm, nd.linalg.gemm2, nd.linalg.syrk, nd.linalg.trmm, nd.linalg.trsm,
    nd.sparse.dot, np.dot, np.einsum, np.matmul, np.tensordot]
  cause: openblas-buffer
  happens: On AMD Zen 4, matrix products crash now and then, even in a small control.
  reproduced: One crash was traced as far as OpenBLAS. Zen 3 does not show it. A crash counts as this fault only if it is in a control
    or does not recur, and only while `OPENBLAS_CORETYPE` is unset.
- processor: AuthenticAMD family 23
  unless_set: OPENBLAS_CORETYPE
  brought_in_by: [Haswell, Zen]
  mxnet: 2.0.0b1
  kinds: [crash]
  recurs: true
  operators: [gluon.nn.Dense, nd.FullyConnected, nd.GridGenerator, nd.dot, nd.linalg.gemm, nd.linalg.gemm2, np.dot, np.matmul, np.outer,
    np.tensordot]
  cause: openblas-buffer
  happens: With OpenBLAS's kernels for Haswell or Zen and more than one thread, a product with many rows can crash, or silently give wrong
    values. 150,000 rows have been enough.
  reproduced: The first generations of AMD Zen get those kernels, as do many Intel processors, and so does any with `OPENBLAS_CORETYPE=Haswell`
    or `Zen`. In plain MXNet with `OMP_NUM_THREADS=2`, `nd.dot(nd.ones((1000000, 2)), nd.ones((2, 50)))` crashes, and (1000000, 3) by (3, 36)
    has given wrong values. It is right with one thread, or with `OPENBLAS_CORETYPE=Sandybridge`. `nd.linalg.gemm`, `np.outer` and an affine
    `nd.GridGenerator` crash alike. A crash counts as this fault on this processor while the variable is unset, and on any while it has one of
    those two values. A wrong value is always a new failure. The guard does not know of this fault.
failures:
- case: np.split/inline-split-long-first
  mxnet: 2.0.0b1
  kinds: [error]
  from_size: 2**32+65536
  says: 'MXNetError: could not construct a memory descriptor using strides'
  cause: split-end
  call: split halves a long first axis, and sends the gradient back
  happens: 'MXNetError: could not construct a memory descriptor using strides'
  dtype: int8
  reproduced: an error at 2^32 + 65,536 elements
- case: np.vsplit/inline-vsplit-long-first
  mxnet: 2.0.0b1
  kinds: [error]
  from_size: 2**32+65536
  says: 'MXNetError: could not construct a memory descriptor using strides'
  cause: split-end
  call: vsplit halves a long first axis, and sends the gradient back
  happens: 'MXNetError: could not construct a memory descriptor using strides'
  dtype: int8
  reproduced: an error at 2^32 + 65,536 elements
- case: nd.Embedding/inline-sparse-gradient
  dtype: float32
  mxnet: 2.0.0b1
  kinds: [crash]
  from_size: 2**32+65536
  cause: row-index-fill
  call: a sparse gradient names the rows that were looked up
  happens: 'the process was ended by SIGSEGV: Fatal Error: Segmentation fault'
  reproduced: a crash at 2^31 + 32,768 rows, with one column in place of two, which would need 32 GiB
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
