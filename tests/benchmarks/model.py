"""Sampling and exact inference, beside dwave-samplers, OpenJij and thrml."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import isinglit as il
from isinglit.model.exact import log_weights
from isinglit.model.parameters import edge_list

from .harness import Race


def _as_bqm(model):
    import dimod

    i, j, values = edge_list(model.couplings)
    return dimod.BinaryQuadraticModel.from_numpy_vectors(
        -model.field, (i, j, -values), 0.0, "SPIN"
    )


def _dense(n_spins, scale):
    rng = np.random.default_rng(0)
    J = np.triu(rng.normal(0, scale, (n_spins, n_spins)), 1)
    return il.IsingModel(J + J.T, rng.uniform(-0.2, 0.2, n_spins))


def _thrml(model, colours, n_chains, sweeps):
    """Block Gibbs sampling; the first, compiling call is made here."""
    import jax
    from thrml import Block, SamplingSchedule, SpinNode, sample_states
    from thrml.models import IsingEBM, IsingSamplingProgram

    nodes = [SpinNode() for _ in range(model.n_spins)]
    i, j, values = edge_list(model.couplings)
    edges = [(nodes[a], nodes[b]) for a, b in zip(i, j, strict=True)]
    parameters = map(jax.numpy.array, (model.field, values, 1.0))
    classes = [Block([nodes[k] for k in members]) for members in colours]
    program = IsingSamplingProgram(
        IsingEBM(nodes, edges, *parameters), classes, []
    )
    schedule = SamplingSchedule(sweeps, 1, 1)

    def chain(key):
        own, *keys = jax.random.split(key, 1 + len(colours))
        start = [
            jax.random.bernoulli(k, shape=members.shape)
            for k, members in zip(keys, colours, strict=True)
        ]
        return sample_states(own, program, schedule, start, [], [Block(nodes)])

    chains = jax.jit(jax.vmap(chain))
    keys = jax.random.split(jax.random.key(0), n_chains)
    jax.block_until_ready(chains(keys))
    return lambda: 2 * np.asarray(chains(keys)[0][:, 0], np.int8) - 1


def _gibbs_race(title, model, n_chains, sweeps, target, colours=None):
    """The error is that of the mean log weight, in standard errors."""
    from dwave.samplers import SimulatedAnnealingSampler

    bqm = _as_bqm(model)
    truth = log_weights(model.couplings, model.field, model.sample(8000, 1))

    def dwave():
        return (
            SimulatedAnnealingSampler()
            .sample(
                bqm,
                num_reads=n_chains,
                beta_schedule_type="custom",
                beta_schedule=np.ones(sweeps),
                proposal_acceptance_criteria="Gibbs",
                seed=0,
            )
            .record.sample
        )

    def error(rows):
        H = log_weights(model.couplings, model.field, rows)
        return abs(H.mean() - truth.mean()) / truth.std() * len(H) ** 0.5

    def openjij():
        """Metropolis updates, which have the same limit."""
        from openjij import SASampler

        found = SASampler().sample(
            bqm, schedule=[[1.0, sweeps]], num_reads=n_chains
        )
        return found.record.sample[:, np.argsort(list(found.variables))]

    peers = {"dwave-samplers": dwave}
    if find_spec("openjij"):
        peers["OpenJij"] = openjij
    if colours and find_spec("thrml"):
        peers["thrml"] = _thrml(model, colours, n_chains, sweeps)
    entries = np.sum(model.couplings != 0)
    return Race(
        title,
        lambda: il.gibbs(model, n_chains, sweeps, rng=0),
        peers,
        error,
        slack=3,
        target=target,
        work=(2.0 * entries * n_chains * sweeps, "flop"),
    )


def race_gibbs_dense():
    title = "gibbs, dense, 100 spins, 2,048 chains, 100 sweeps"
    return _gibbs_race(title, _dense(100, 0.05), 2048, 100, 16)


def race_gibbs_sparse():
    title = "gibbs, 32 x 32 lattice, 256 chains, 200 sweeps"
    parity = np.indices((32, 32)).sum(axis=0).ravel() % 2
    colours = [np.flatnonzero(parity == k) for k in (0, 1)]
    model = il.lattice(32, 0.3, periodic=True)
    return _gibbs_race(title, model, 256, 200, 30, colours)


def race_gibbs_dense_small():
    title = "gibbs, dense, 32 spins, 2,048 chains, 200 sweeps"
    return _gibbs_race(title, _dense(32, 0.1), 2048, 200, 16)


def race_gibbs_dense_large():
    title = "gibbs, dense, 400 spins, 256 chains, 50 sweeps"
    return _gibbs_race(title, _dense(400, 0.025), 256, 50, 16)


def race_gibbs_regular():
    title = "gibbs, glass of degree 6, 500 spins, 512 chains, 100 sweeps"
    model = il.random_regular(500, 6, 0.25, random_signs=True, rng=0)
    return _gibbs_race(title, model, 512, 100, 30)


def race_gibbs_rare():
    """The peers update fields only after a flip, so this is their best case."""
    title = "gibbs, dense, 1% ones, 100 spins, 2,048 chains, 100 sweeps"
    model = il.IsingModel.from_zero_one(_dense(100, 0.3).couplings, -4.6)
    return _gibbs_race(title, model, 2048, 100, 2)


def race_enumeration():
    from dwave.samplers import TreeDecompositionSampler

    model = _dense(20, 0.2)
    bqm = _as_bqm(model)

    def ours():
        fresh = il.IsingModel(model.couplings, model.field)
        return fresh.log_partition(), fresh.correlations()[0, 1]

    def dwave():
        found = TreeDecompositionSampler().sample(bqm, beta=1, marginals=True)
        pairs = found.info["interaction_marginals"]
        table = pairs.get((0, 1)) or pairs[1, 0]
        moment = sum(a * b * p for (a, b), p in table.items())
        return found.info["log_partition_function"], moment

    truth = ours()
    return Race(
        "log Z and pair moments, 20 spins",
        ours,
        {"dwave-samplers": dwave},
        lambda found: np.abs(np.subtract(found, truth)).max(),
        target=50,
    )


def race_sample_exact():
    title = "sample, 20 spins, 100,000 rows"
    return Race(title, lambda: _dense(20, 0.2).sample(10**5, 0), limit=0.1)


def race_sample_glass():
    title = "sample, cold glass of 40 spins, 10,000 rows"
    return Race(title, lambda: _dense(40, 0.5).sample(10**4, 0), limit=3)


def race_sample_dobrushin():
    model = il.random_dobrushin(100, rng=0)
    title = "sample, Dobrushin, 100 spins, 100,000 rows"
    return Race(title, lambda: model.sample(10**5, 0), limit=1)


def race_sample_two_modes():
    model = il.curie_weiss(50, 1.5, 0.02)
    title = "sample, two modes, 50 spins, 100,000 rows"
    return Race(title, lambda: model.sample(10**5, 0), limit=2)


def race_sample_large():
    model = il.lattice(316, 0.3)
    title = "sample, lattice of 99,856 spins, 100 rows"
    return Race(title, lambda: model.sample(100, 0), limit=10)


def race_annealing():
    model = _dense(100, 0.05)
    title = "estimate_log_partition, 100 spins"
    return Race(title, lambda: model.estimate_log_partition(0), limit=1)


def race_distances():
    p, q = _dense(24, 0.2), _dense(24, 0.1)
    return Race(
        "total_variation and kl_divergence, 24 spins",
        lambda: (il.total_variation(p, q), il.kl_divergence(p, q)),
        limit=1,
    )


def race_log_prob():
    model = _dense(20, 0.2)
    blank = np.random.default_rng(0).random((10**5, 20)) < 0.1
    rows = np.where(blank, np.nan, model.sample(10**5, 0))
    title = "log_prob, 100,000 x 20, a tenth missing"
    return Race(title, lambda: model.log_prob(rows), limit=0.5)


def race_storage():
    model = il.lattice(316, 0.3)

    def ours():
        with TemporaryDirectory() as folder:
            model.save(Path(folder, "model.json"))
            return il.load(Path(folder, "model.json"))

    return Race("save and load, 99,856 spins", ours, limit=1)
