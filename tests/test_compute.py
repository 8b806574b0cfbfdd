"""The kernels' cache, containers, and running without the compiler."""

import os
import subprocess
import sys
from types import SimpleNamespace

import proclimits
import pytest

from isinglit.compute import threads
from isinglit.compute.limits import require_memory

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


def test_a_container_limits_threads_and_memory(monkeypatch):
    budget = SimpleNamespace(available=10**8)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: budget)
    with pytest.raises(MemoryError, match="0.10 GB are available"):
        require_memory(2e8, "A job", "")

    monkeypatch.setattr(threads, "_quota", threads._quota.__wrapped__)
    monkeypatch.setattr(
        os, "sched_getaffinity", lambda _: range(64), raising=False
    )
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    for quota, count in (None, 64), (2.5, 3), (0.2, 1):
        monkeypatch.setattr(proclimits, "get_cpu_limit", lambda q=quota: q)
        assert threads.thread_count() == count


CHAINS = """
import zlib
import isinglit as il
for model in il.lattice(3, 0.3, 0.1), il.curie_weiss(7, 0.8, 0.1):
    print(zlib.crc32(il.gibbs(model, 150, 3, rng=0).tobytes()))
"""


def test_chains_are_the_same_without_the_compiler(tmp_path):
    plain = python(
        CHAINS, tmp_path, NUMBA_DISABLE_JIT="1", PYTHONWARNINGS="error"
    )
    assert len(plain) == 2 and plain == python(CHAINS, tmp_path)
