"""The scripts behind the structural rules."""
