"""HTML, charts, JUnit and Markdown, made from stored results; it may import `archive` and `model`."""
