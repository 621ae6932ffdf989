"""The default recipe: a Gaussian-mixture layer from the observed nodes to all others, and a linear read-out."""
