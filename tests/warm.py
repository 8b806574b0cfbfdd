"""What a notebook's process would spend its first second on.

Each is forked from a process that has imported this. It holds nothing of
isinglit, so a notebook still sees only what it imports itself.
"""

import io

import nbdev.test  # noqa: F401
import numba
import pandas  # noqa: F401
import scipy.stats  # noqa: F401
from matplotlib.figure import Figure

Figure().add_subplot(title="$x$").figure.savefig(io.BytesIO())
numba.njit(lambda: 0)()
