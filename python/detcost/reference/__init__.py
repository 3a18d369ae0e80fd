"""Plain, slow Python for the core functions: the test oracle and the benchmarks' baseline.

It shares no arithmetic with the rest of the package, and nothing falls back to it.
"""

from .detection import (
    compute_act_dcf,
    compute_dcf,
    compute_eer,
    compute_min_dcf,
    compute_prbep,
    compute_roc,
    compute_rocch,
    effective_prior,
    fast_eval_dcf_eer,
    rocch2eer,
)
from .fisher import fisher_cut, fisher_proj, normal_cov, normal_mean

__all__ = [
    "compute_act_dcf",
    "compute_dcf",
    "compute_eer",
    "compute_min_dcf",
    "compute_prbep",
    "compute_roc",
    "compute_rocch",
    "effective_prior",
    "fast_eval_dcf_eer",
    "fisher_cut",
    "fisher_proj",
    "normal_cov",
    "normal_mean",
    "rocch2eer",
]
