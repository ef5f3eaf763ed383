# Confirmed faults of PyTorch. Those of 2.13.0 are all rules, in largetensor/libraries/torch/rules.
# The list has what the default run meets in 2.14.1. docs/formats.md describes this file.
format: 1
rules: true
failures:
  - case: torch.log_softmax/ordinary/vector/float16
    torch: 2.14.1
    dtype: float16
    kinds: [imprecise]
    from_size: 1114112
    off_by: 1.0
    instructions: AVX2
    call: 'torch.log_softmax(x, 0); x: float16 (1114112,)'
    happens: 'imprecise: -inf, not -14.11, over 1,114,112 terms'
    reproduced: 'imprecise: -inf, not -14.1082 at 1,114,112 elements'
  - case: torch.linalg.vector_norm/ordinary/vector
    torch: 2.14.1
    dtype: float32
    kinds: [imprecise]
    from_size: 268435712
    off_by: 0.024347183900917363
    instructions: AVX2
    call: 'torch.linalg.vector_norm(x, dim=0); x: float32 (268435712,)'
    happens: 'imprecise: 9,229, not 9,459: 2.4% off, over 268,435,712 terms. At the full size, imprecise: 11,585, not 37,837: 69% off, over 4,295,032,832 terms'
    reproduced: 'imprecise: 9228.99, not 9459.29 at 268,435,712 elements, on mapped inputs'
  - case: torch.nn.functional.embedding/ordinary-shared/long-first/backward/bfloat16
    torch: 2.14.1
    dtype: bfloat16
    kinds: [imprecise]
    from_size: any_size
    off_by: 0.7867410330951488
    instructions: AVX2
    call: 'torch.nn.functional.embedding(x, y); x: int64 (4160,); y: bfloat16 (2, 2); then the gradient of y'
    happens: 'imprecise: 256, not 1,200: 79% off, over 4,160 terms'
    reproduced: 'imprecise: 256, not 1120.72 at 8,320 elements'
  - case: torch.nn.functional.max_pool1d/vector
    torch: 2.14.1
    dtype: float32
    kinds: [error]
    from_size: 2**32+65536
    says: 'RuntimeError: max_pool1d() Invalid computed output size: -2147450880'
    instructions: AVX2
    call: 'torch.nn.functional.max_pool1d(x, 2); x: float32 (1, 1, 4295032832)'
    happens: 'RuntimeError: max_pool1d() Invalid computed output size: -2147450880'
    reproduced: an error at 2^32 + 65,536 elements, on mapped inputs
  - case: torch.dot/ordinary/vector
    torch: 2.14.1
    dtype: float32
    kinds: [imprecise]
    from_size: 2**30+1024
    off_by: 0.07224171483743852
    instructions: AVX2
    call: 'torch.dot(x, y); x: float32 (1073742848,); y: float32 (1073742848,)'
    happens: 'imprecise: 243,073,120, not 262,000,484: 7.2% off, over 1,073,742,848 terms. At the full size, imprecise: 16,777,216, not 1,048,016,926: 98% off, over 4,295,032,832 terms'
    reproduced: 'imprecise: 2.43073e+08, not 2.62e+08 at 2^30 + 1,024 elements, on mapped inputs'
