"""The guard, which holds a user's own MXNet calls against the rules. It runs in the user's process, beside MXNet.

It may import `rules` and the plain modules of `model`.
"""
