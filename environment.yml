# micromamba create -f environment.yml   (or conda env create), from the checkout
name: boxbart
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11,<3.14
  - pip
  # conda-forge has no Snakemake, so pip installs the project and all that it needs.
  - pip: [--editable=.]
