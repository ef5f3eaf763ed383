"""Running cases: memory, the MXNet adapter, the isolated worker and the cluster."""
