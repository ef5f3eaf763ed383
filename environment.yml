# micromamba create -f environment.yml, from this folder. conda-forge has no MXNet, so that comes from PyPI.
name: largetensor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - libgomp
  - libgcc
  - cloudpickle>=3
  - expecttest>=0.2
  - ipython>=8
  - jinja2>=3.1
  - jupyter>=1.1
  - jupyter_client>=8
  - markupsafe>=2.1
  - matplotlib>=3.7
  - mistune>=3
  - ml_dtypes>=0.4,<0.6
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy==1.23.5
  - packaging>=23
  - papermill>=2.6
  - psutil>=5.9
  - pydantic>=2.7
  - pygments>=2.15
  - pyyaml>=6
  - ruamel.yaml>=0.18.10
  - scipy>=1.10
  - traitlets>=5.14
  - pip
  - pip:
      - mxnet==2.0.0b1
      - --editable .
