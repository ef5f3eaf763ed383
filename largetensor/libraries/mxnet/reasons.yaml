# Why the census finds no case for a registered operator. One that is neither reached nor listed here shows as uncovered.
gpu-only:
  why: "GPU only:"
  operators: [_contrib_count_sketch, _contrib_fft]
no-tensor:
  why: "Takes an image file or its bytes, not a tensor, and leaves the work to OpenCV:"
  operators: [_cvimread, _cvimdecode, _imdecode]
no-kernel:
  why: "Has no kernel of its own, but marks a place in a graph or runs other code:"
  operators: [Custom, _CachedOp, _CachedOpThreadSafe, _CrossDeviceCopy, _CustomFunction, _NDArray, _Native, _NoGradient]
no-elements:
  why: "Compares two addresses, and reads no element:"
  operators: [_npi_share_memory]
cubic:
  why: "Factorizes one dense matrix and takes no batch. At 2^32 elements that is 2e14 to 6e14 floating-point operations:"
  operators: [_npi_tensorinv, _npi_tensorsolve]
quadratic:
  why: "Passes over all bins for each threshold. At 2^32 bins that is 9e18 steps:"
  operators: [_contrib_calibrate_entropy]
raises:
  why: "Has a case whose right answer is an exception, and the profiler records no call that raises one:"
  operators: [_npx_constraint_check]
unnamed:
  why: "Has a case, but the profiler gives it another name, or names only the operators that it runs:"
  operators: [_copyto, _onehot_encode, _set_value, fill_element_0index,
              _cond, _foreach, _while_loop, _npx_cond, _npx_foreach, _npx_while_loop]
