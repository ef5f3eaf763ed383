"""Plain data, and the parsing of what users type into them; it imports nothing else of ours."""
