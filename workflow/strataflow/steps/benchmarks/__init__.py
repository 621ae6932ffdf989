"""The scripts behind the `benchmark` target."""
