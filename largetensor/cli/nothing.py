"""A way out of an action that is no error."""


class NothingToDo(Exception):
    """Its message is printed, and the exit code is 0."""
