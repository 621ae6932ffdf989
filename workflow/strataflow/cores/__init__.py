"""Core photos to tiles, classifiers and depth logs (Ayranci et al. 2021)."""
