import subprocess
import sys
import tracemalloc

import dask
import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from detcost import FisherDiscriminant, Normal2D, fisher_cut, fisher_proj, normal_cov, normal_mean
from detcost._models.inputs import CHUNK_SCORES
from detcost.reference import fisher as reference

LAYOUTS = {
    "rows": lambda a: a,
    "columns": np.asfortranarray,
    "reversed": lambda a: a[::-1].copy()[::-1],
    "reversed columns": lambda a: np.asfortranarray(a[::-1])[::-1],
    "swapped": lambda a: a[:, ::-1].copy()[:, ::-1],
    "wide": lambda a: np.repeat(a, 3, axis=1)[:, 1::3],
    "every other row": lambda a: np.repeat(a, 2, axis=0)[::2],
}
SQUARE = [[0, 0], [1, 0], [0, 1], [1, 1.5]]


def two_classes(rng, n1=300, n2=201):
    first = rng.normal(size=(n1, 2)) @ [[1.3, 0.6], [0, 0.7]]
    return first, rng.normal(size=(n2, 2)) @ [[0.4, -0.2], [0, 2.1]] + [1.7, -2.3]


@pytest.mark.parametrize(
    ("mean", "cov"), [(normal_mean, normal_cov), (reference.normal_mean, reference.normal_cov)]
)
def test_parameters_as_a_vector_and_a_matrix(mean, cov):
    par = Normal2D(1.5, -2.5, 0.3, 7, -0.4)
    assert_array_equal(mean(par), [1.5, -2.5])
    assert_allclose(cov(par), [[0.09, -0.84], [-0.84, 49]], rtol=1e-15)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_moments_in_every_layout_and_length(rng, layout, dtype):
    for n in [*range(2, 19), 1023, 1024, 1025, 2048, 2056, 5003]:
        points = LAYOUTS[layout](two_classes(rng, n2=n)[1].astype(dtype))
        doubles = points.astype(np.float64)
        assert_allclose(normal_mean(points), doubles.mean(axis=0), rtol=1e-13)
        assert_allclose(normal_cov(points), np.cov(doubles.T), rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_labelled_points_give_the_direction_of_their_classes(rng, layout, dtype):
    for n1, n2 in [(2, 3), (9, 7), (1024, 1024), (4000, 3), (2, 4000), (2500, 2503)]:
        c1, c2 = (points.astype(dtype) for points in two_classes(rng, n1, n2))
        for order in np.arange(n1 + n2), rng.permutation(n1 + n2):
            X = LAYOUTS[layout](np.concatenate([c1, c2])[order])
            model = FisherDiscriminant().fit(X, order >= n1)
            assert_allclose(model.coef_[0], fisher_proj(c1, c2), rtol=1e-10)


@pytest.mark.parametrize("shift", [0, 1e8, -3e12])
def test_no_digits_are_lost_to_a_large_mean(rng, shift):
    c1, c2 = (points + shift for points in two_classes(rng, 3000, 2100))
    w = reference.fisher_proj(c1, c2)
    assert_allclose(normal_cov(c1), reference.normal_cov(c1), rtol=1e-13)
    assert_allclose(fisher_proj(c1, c2), w, rtol=1e-13)
    assert_allclose(fisher_cut(3, w, c1, c2), reference.fisher_cut(3, w, c1, c2), rtol=1e-13)


def test_classes_far_apart_keep_their_digits_when_shuffled_together(rng):
    c1, c2 = two_classes(rng, 1500, 1500)
    c2 += 1e9
    order = rng.permutation(3000)
    model = FisherDiscriminant().fit(np.concatenate([c1, c2])[order], order >= 1500)
    assert_allclose(model.coef_[0], reference.fisher_proj(c1, c2), rtol=1e-13)


@pytest.mark.parametrize("units", [(1e-8, 1e8), (1e-140, 1e140), (1e-100, 1e-100)])
def test_units_do_not_matter(rng, units):
    c1, c2 = two_classes(rng)
    assert_allclose(fisher_proj(c1 * units, c2 * units) * units, fisher_proj(c1, c2), rtol=1e-13)
    with pytest.raises(ValueError, match="collinear"):
        fisher_proj(c1[:, :1] * [1, 0.3] * units, c2[:, :1] * [1, 0.3] * units)


def test_direction_matches_scikit_learn_on_balanced_classes(rng):
    c1, c2 = two_classes(rng, 500, 500)
    theirs = LinearDiscriminantAnalysis().fit(np.concatenate([c1, c2]), np.arange(1000) >= 500)
    w = fisher_proj(c1, c2)
    assert_allclose(w / np.linalg.norm(w), theirs.coef_[0] / np.linalg.norm(theirs.coef_))


def test_inputs_as_users_hold_them(rng):
    c1, c2 = (np.rint(10 * points) for points in two_classes(rng))
    unaligned = np.frombuffer(b"\0" + c1.tobytes(), offset=1).reshape(-1, 2)
    masked = np.ma.masked_invalid(np.concatenate([c1, [[np.nan, 1e9]]]))
    dtypes = [np.int64, np.int8, np.float16, ">f8"]
    frames = [pd.DataFrame(c1), pl.DataFrame(c1)]
    for given in [c1.tolist(), unaligned, masked, *frames, *map(c1.astype, dtypes)]:
        assert_allclose(fisher_proj(given, c2), reference.fisher_proj(c1, c2), rtol=1e-13)


def test_large_input_is_not_copied_and_threads_change_no_bit(rng, monkeypatch):
    c1, c2 = two_classes(rng, CHUNK_SCORES + 77, CHUNK_SCORES // 2 + 1)
    tracemalloc.start()
    w = fisher_proj(c1[::-1], c2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < c2.nbytes / 50
    assert_allclose(w, np.linalg.solve(np.cov(c1.T) + np.cov(c2.T), c2.mean(0) - c1.mean(0)))
    monkeypatch.setenv("DETCOST_NUM_THREADS", "1")
    assert_array_equal(fisher_proj(c1[::-1], c2), w)


@pytest.mark.parametrize(
    ("c1", "c2", "cause"),
    [
        ([[1, 2]], SQUARE, "c1 needs at least two points, and has 1"),
        (SQUARE, np.empty((0, 2)), "c2 needs at least two points, and has 0"),
        (SQUARE, [[1, 2], [3, np.nan], [np.nan, 0]], "c2 holds 2 NaN or infinite values.* row 1"),
        ([[np.inf, 2], [3, 1]], SQUARE, "c1 holds 1 NaN or infinite value, the first in row 0"),
        ([1, 2], SQUARE, r"c1 must have shape \(n, 2\), not \(2,\)"),
        (SQUARE, np.ones((2, 5)), r"c2 must have shape \(n, 2\), not \(2, 5\)"),
        (3.0, SQUARE, r"c1 must have shape \(n, 2\), not \(\)"),
        (SQUARE, SQUARE, "equal means"),
        (np.divide(SQUARE, 7), np.divide(SQUARE, 7)[::-1], "equal means"),
        ([[0, 0], [0, 1]], [[1, 0], [1, 1]], r"singular: coordinate 0 \(x\) is constant"),
        ([[0, 0.1], [1, 0.1], [3, 0.1]], [[1, 0.7], [2, 0.7]], r"coordinate 1 \(y\) is constant"),
        ([[0, 0], [1, 3]], [[5, 0], [6, 3]], "singular: the two coordinates are collinear"),
        (Normal2D(0, 0, 1, 2, 1), Normal2D(1, 0, 2, 4, 1), "collinear"),
        (np.multiply(SQUARE, 1e200), SQUARE, "c1 is too large or too small"),
        (SQUARE, np.multiply(SQUARE, 1e-200), "c2 is too large or too small"),
    ],
)
def test_bad_classes_get_an_error_that_names_the_cause(c1, c2, cause):
    with pytest.raises(ValueError, match=cause):
        fisher_proj(c1, c2)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ((0, 0, 1, 1, 1.01), "rho must lie between -1 and 1"),
        ((0, 0, 1, -1, 0), "sigma_y must not be negative"),
        ((np.nan, 0, 1, 1, 0), "mu_x must be finite"),
        ((0, 0, np.inf, 1, 0), "sigma_x must be finite"),
    ],
)
def test_bad_parameters(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        Normal2D(*parameters)


@pytest.mark.parametrize("scheduler", ["synchronous", "threads"])
@pytest.mark.parametrize("chunks", [(7, 2), (50, 1), (1000, 2)])
def test_dask_arrays_with_unknown_and_empty_chunks(rng, chunks, scheduler):
    c1, c2 = two_classes(rng)
    X = da.from_array(np.concatenate([c1, c2]), chunks=chunks)
    y = da.from_array(np.arange(len(X)) >= len(c1), chunks=chunks[0])
    with dask.config.set(scheduler=scheduler):
        assert_allclose(fisher_proj(X[~y], X[y]), fisher_proj(c1, c2), rtol=1e-13)
        assert_allclose(fisher_proj(c1, X[y]), fisher_proj(c1, c2), rtol=1e-13)


def test_dask_blocks_stay_on_the_workers(rng):
    from distributed import Client, get_worker

    def only_on_a_worker(block):
        get_worker()
        return block

    c1, c2 = two_classes(rng)
    lazy = da.from_array(c1, chunks=(20, 2)).map_blocks(only_on_a_worker, meta=c1[:0])
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=1, **options):
        assert_allclose(fisher_proj(lazy, c2), fisher_proj(c1, c2), rtol=1e-13)


def test_a_dask_data_frame(rng):
    dd = pytest.importorskip("dask.dataframe", exc_type=ImportError)
    c1, c2 = two_classes(rng)
    frame = dd.from_pandas(pd.DataFrame(c1, columns=["a", "b"]), npartitions=3)
    assert_allclose(fisher_proj(frame, c2), fisher_proj(c1, c2), rtol=1e-13)


def test_bad_dask_arrays():
    with pytest.raises(ValueError, match=r"c1 must have shape \(n, 2\)"):
        fisher_proj(da.ones((4, 3)), SQUARE)
    with pytest.raises(ValueError, match="c2 holds NaN or infinite"):
        fisher_proj(SQUARE, da.full((4, 2), np.nan))


def test_no_optional_library_is_imported():
    script = (
        "import sys, detcost\n"
        f"detcost.FisherDiscriminant().fit({SQUARE} + [[5, 5], [6, 7]], [0, 0, 0, 0, 1, 1])\n"
        f"detcost.fisher_proj({SQUARE}, [[5, 5], [6, 7]])\n"
        "assert not {'dask', 'sklearn', 'scipy', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
