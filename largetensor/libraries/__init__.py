"""One folder for each library that can be checked. The rest of the package reaches them by `model/libraries.py`."""

DEFAULT = "mxnet"
