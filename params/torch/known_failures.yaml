# Confirmed faults of PyTorch. They are all rules, in largetensor/libraries/torch/rules. docs/formats.md describes this file.
format: 1
rules: true
