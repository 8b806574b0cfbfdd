"""Learn Ising models: from corrupted rows, and by choosing what to sample.

The public names are listed in `__init__.pyi`, where editors and type checkers
see them. Each is imported when first used, so importing the package is quick.
"""

from importlib import import_module

import lazy_loader

_load, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# The estimator needs scikit-learn, which a star import must not.
__all__ = [name for name in _names if name != "IsingEstimator"]


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    return _load(name)
