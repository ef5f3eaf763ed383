"""PyTorch's rules, by family. A module adds those of its list `RULES`; docs/rules.md says how to add to one."""

#: No rule of size is met by a call whose tensors all have fewer elements, so the guard does not ask those about it.
FEWEST_ELEMENTS = 2**6
