# The default for PyTorch: real size, with inline checks and a few catalogue cases from each family.
library: torch
size: 2**32+65536
only:
  - "*/inline-*"
  - torch.zeros/vector
  - torch.add/vector
  - torch.gt/vector
  - torch.exp/vector
  - torch.nn.functional.relu/vector/backward
  - torch.log_softmax/ordinary/vector/float16
  - torch.sum/square
  - torch.mean/ordinary/vector
  - torch.argmax/square
  - torch.linalg.vector_norm/ordinary/vector
  - torch.cat/square
  - torch.reshape/square
  - torch.nn.functional.embedding/square-across
  - torch.nn.functional.embedding/ordinary-shared/long-first/backward/bfloat16
  - torch.topk/square
  - torch.nn.functional.layer_norm/square
  - torch.nn.functional.max_pool1d/vector
  - torch.nn.functional.nll_loss/square
  - torch.dot/ordinary/vector
  - torch.mv/square
