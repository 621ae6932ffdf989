"""The scripts behind the rules for cores."""
