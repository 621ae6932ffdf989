"""The scripts behind the `paper` target."""
