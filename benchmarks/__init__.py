"""Speed and memory, measured by `uv run python -m benchmarks`."""
