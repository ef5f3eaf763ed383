"""Expected values for tensors too large to hold, and the check of every element against them."""

from largetensor.oracle import functions as functions  # registers NumPy's functions with Folded
