"""The mutation run, which plants faults in real calls for the checks to reject: `uv run python -m mutation`."""
