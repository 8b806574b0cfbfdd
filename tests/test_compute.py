"""The kernels' cache, and running without the compiler."""

import os
import subprocess
import sys

CALLER = """
from isinglit.compute.kernels import kernel
from . import callee
from .constants import FACTOR

@kernel
def run(x):
    return FACTOR * callee.step(x)
"""
CALLEE = """
from isinglit.compute.kernels import kernel

@kernel
def step(x):
    return x + 1
"""


def python(code, folder, **variables):
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_cache_follows_the_sources_that_a_kernel_reaches(tmp_path):
    package = tmp_path / "toy"
    package.mkdir()

    def after(**files):
        for name, text in files.items():
            (package / f"{name}.py").write_text(text)
            os.utime(package / f"{name}.py", (0, 0))  # times tell nothing
        code = "from toy.caller import run; print(run(1), len(run.stats.cache_hits))"
        return python(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))

    first = after(
        __init__="", caller=CALLER, callee=CALLEE, constants="FACTOR = 2"
    )
    assert first == ["4", "0"]
    assert after(constants="FACTOR = 2; UNUSED = 1") == ["4", "1"]
    assert after(callee=CALLEE.replace("+ 1", "+ 2")) == ["6", "0"]
    assert after(constants="FACTOR = 3") == ["9", "0"]
