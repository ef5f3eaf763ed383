"""What is stored: journals, results.json and known failures; it may import `model`."""
