"""Expected values for tensors too large to hold, and the check of every element; it imports nothing else of ours."""

from largetensor.oracle import functions as functions  # registers NumPy's functions with Folded
