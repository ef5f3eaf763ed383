"""Kinds and layouts, which turn a record into a problem; it may import `oracle` and `model`."""
