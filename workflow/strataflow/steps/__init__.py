"""One script a rule. Each has a `main` that takes the rule's inputs, then its outputs, then keyword settings."""
