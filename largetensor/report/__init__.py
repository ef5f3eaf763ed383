"""Showing results. Nothing here runs a case."""
