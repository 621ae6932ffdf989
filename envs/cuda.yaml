# Python and PyTorch for CUDA from conda-forge, and this checkout with its other dependencies from PyPI.
name: strataflow-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-gpu>=2.6
  - torchvision>=0.21
  - pip
  - pip:
      - ..
