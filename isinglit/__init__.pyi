from .analysis.bootstrap import bootstrap as bootstrap
from .analysis.comparison import compare as compare
from .analysis.errors import standard_errors as standard_errors
from .analysis.power import power as power
from .analysis.stability import stability as stability
from .compute.threads import use_threads as use_threads
from .data.files import read_spins as read_spins
from .families.concentration import (
    statistic_tail_rates as statistic_tail_rates,
)
from .families.conditions import check_conditions as check_conditions
from .families.covariance import best_constants as best_constants
from .families.covariance import statistics_covariance as statistics_covariance
from .families.exponential import TableStatistics as TableStatistics
from .families.family import Family as Family
from .interface.estimator import IsingEstimator as IsingEstimator
from .learning.checks import check_fit as check_fit
from .learning.fit import Fit as Fit
from .learning.likelihood import fit_likelihood as fit_likelihood
from .learning.pseudolikelihood import (
    fit_pseudolikelihood as fit_pseudolikelihood,
)
from .learning.sparse import fit_sparse as fit_sparse
from .model.builders import chain as chain
from .model.builders import curie_weiss as curie_weiss
from .model.builders import from_edges as from_edges
from .model.builders import lattice as lattice
from .model.builders import random_dobrushin as random_dobrushin
from .model.builders import random_regular as random_regular
from .model.convergence import MixingError as MixingError
from .model.distances import kl_divergence as kl_divergence
from .model.distances import total_variation as total_variation
from .model.dobrushin import influence_matrix as influence_matrix
from .model.dobrushin import mixing_steps as mixing_steps
from .model.glauber import gibbs as gibbs
from .model.ising import IsingModel as IsingModel
from .model.ising import load as load
from .plots.comparison import plot_difference as plot_difference
from .plots.comparison import plot_networks as plot_networks
from .plots.measures import plot_centrality as plot_centrality
from .plots.networks import plot_matrix as plot_matrix
from .plots.networks import plot_network as plot_network
from .recordings.binning import bin_spikes as bin_spikes
from .recordings.diagnostics import check_recording as check_recording
from .recordings.k_pairwise import fit_k_pairwise as fit_k_pairwise
from .recordings.potential import KPairwiseModel as KPairwiseModel
from .robust import adversaries as adversaries
from .robust.algorithm import fit_family as fit_family
from .robust.dobrushin import fit_dobrushin as fit_dobrushin
from .robust.means import bounded_covariance_mean as bounded_covariance_mean
from .robust.means import known_covariance_mean as known_covariance_mean
from .screening.learner import fit_robust as fit_robust
from .screening.mixture import Explanation as Explanation
from .screening.search import EXPLANATIONS as EXPLANATIONS
from .trees.active import TreeExperiment as TreeExperiment
from .trees.active import learn_tree as learn_tree
from .trees.chow_liu import fit_tree as fit_tree
from .trees.error_rates import error_rates as error_rates
from .trees.error_rates import shaped_tree as shaped_tree

__version__: str
