"""A discrete property, such as bioturbation class, modelled in 3D along the beds of a trained model."""
