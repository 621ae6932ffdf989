"""The networks of Hillier et al. (2021): message passing between neighbours on the mesh."""

import warnings

# Notices to developers from inside torch and torch-geometric, which would otherwise reach users at every run.
warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated|Sparse CSR tensor support is in beta")
