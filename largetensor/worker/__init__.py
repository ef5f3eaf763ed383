"""All that runs in the child process; it may import `catalog` and what that imports."""
