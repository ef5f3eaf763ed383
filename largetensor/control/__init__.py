"""The parent, which plans cases and drives workers; it may import `archive`, and `worker` short of any library."""
