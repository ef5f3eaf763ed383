"""What the notebook calls, and its execution by papermill; it may import every other folder."""
