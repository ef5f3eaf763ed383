"""The guard's hooks in PyTorch. They run in the user's process."""
