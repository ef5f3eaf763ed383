"""What to check in MXNet, as a table of records for each family."""
