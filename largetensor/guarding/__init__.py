"""The guard, which holds a user's own calls against the rules. It runs in the user's process, beside the library.

It may import `rules` and the plain modules of `model`.
"""
