"""All that runs in the child process and knows MXNet; it may import `catalog` and what that imports."""
