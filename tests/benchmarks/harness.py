"""Time a job beside its peers, and check that they are as accurate."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Race:
    """One job. `ours` and each peer take no arguments and return a result.

    `target` is the least acceptable ratio of the first peer's time to ours;
    a job without a peer may give `limit`, in seconds, instead. `error` maps
    any contender's result to a number, and ours may be at most `slack` above
    the first peer's. `work` counts our arithmetic, as (amount, unit), where
    the unit is "flop", "double flop" or "popcount".
    """

    title: str
    ours: Callable
    peers: dict[str, Callable] = field(default_factory=dict)
    error: Callable | None = None
    slack: float = 0.0
    target: float | None = None
    limit: float | None = None
    work: tuple[float, str] | None = None


def best_time(call, patience=1.0, repeats=5):
    """The least time over up to `repeats` calls, and the last result."""
    times = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def run(race):
    """Time every contender; return a row for each, ours first."""
    race.ours()  # compiles, or loads the compiled kernels
    rows = []
    for name, call in {"isinglit": race.ours, **race.peers}.items():
        seconds, result = best_time(call)
        error = float(race.error(result)) if race.error else None
        rows.append({"tool": name, "seconds": seconds, "error": error})
    return rows


def shortfalls(race, rows):
    """The ways in which a race missed its bars."""
    ours, *peers = rows
    found = []
    if race.limit and ours["seconds"] > race.limit:
        found.append(f"over {race.limit:g} s")
    if race.target and peers[0]["seconds"] < race.target * ours["seconds"]:
        found.append(f"under {race.target:.2g}x")
    if race.error and peers and ours["error"] > peers[0]["error"] + race.slack:
        found.append("less accurate")
    return found
