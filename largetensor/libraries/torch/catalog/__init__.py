"""What to check in PyTorch, as a table of records for each family. In each, the most used operators come first."""
