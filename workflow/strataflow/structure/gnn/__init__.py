"""The networks of Hillier et al. (2021): message passing between neighbours on the mesh."""
