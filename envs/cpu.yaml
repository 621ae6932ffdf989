# Python and PyTorch for the CPU from conda-forge, and this checkout with its other dependencies from PyPI.
name: strataflow
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu>=2.6
  - torchvision>=0.21
  - pip
  - pip:
      - ..
