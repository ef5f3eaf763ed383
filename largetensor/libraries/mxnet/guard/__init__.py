"""The guard's hooks in MXNet. They run in the user's process."""
