# conda env create -f environment.yml, in this folder.
# Conda supplies Python, and pip the tested pins: conda-forge's TensorFlow is too old.
name: sequence-models
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - -c constraints.txt
      - jupyterlab
      - matplotlib
      - nbgitpuller
      - nbval
      - notebook  # Binder comes with one, which must move to a version that suits our JupyterLab
      - numpy
      - requests
      - tqdm
      - -e .  # course_lib, and the TensorFlow build that suits this processor
