"""3D geological models and core logs from one reproducible workflow."""
