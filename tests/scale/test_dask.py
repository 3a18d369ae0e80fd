import os
import signal

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import detcost
from bench import shapes
from tests import oracle

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")


@pytest.mark.parametrize("scheduler", ["threads", "synchronous"])
@pytest.mark.parametrize(
    "shape", ["typical", "chance", "two decimals", "infinities", "sorted", "float32"]
)
def test_any_chunking_and_scheduler_gives_the_result_in_memory(shape, scheduler):
    rng = np.random.default_rng(len(shape))
    tar, non = shapes.make(shape, 30_000)
    chunked = [da.from_array(x, chunks=int(rng.integers(len(x) // 20, len(x)))) for x in (tar, non)]
    with dask.config.set(scheduler=scheduler):
        result = detcost.evaluate(*chunked, det=True)
        fast = detcost.fast_eval_dcf_eer(chunked[0], non, 0.01, return_probs=True)
    expected = detcost.evaluate(tar, non, det=True)
    assert oracle.rank_based(result) == oracle.rank_based(expected)
    assert result.cllr == pytest.approx(expected.cllr, rel=1e-12)
    assert fast == detcost.fast_eval_dcf_eer(tar, non, 0.01, return_probs=True)


def test_labels_weights_matrices_and_unknown_sizes():
    scores, labels = shapes.labelled(*shapes.make("balanced, EER 16 %", 6000))
    weights = np.random.default_rng(0).random(6000)
    matrix, mask = (
        da.from_array(scores.reshape(60, 100), (25, 40)),
        da.from_array(labels.reshape(60, 100), 30),
    )
    weighted = detcost.evaluate(matrix, labels=mask, weights=weights.reshape(60, 100))
    assert weighted.hull == detcost.evaluate(scores, labels=labels, weights=weights).hull

    flat, is_target = da.from_array(scores, 700), da.from_array(labels, 700)
    assert np.isnan(flat[is_target].size)
    expected = detcost.compute_rocch(scores[labels], scores[~labels])
    assert_array_equal(detcost.compute_rocch(flat[is_target], flat[~is_target]), expected)
    kept = detcost.evaluate(flat[flat > 0], labels=is_target[flat > 0])
    assert kept.hull == detcost.evaluate(scores[scores > 0], labels=labels[scores > 0]).hull


@pytest.mark.parametrize(
    "call",
    [
        detcost.compute_roc,
        detcost.opt_loglr,
        detcost.partition_weights,
        lambda tar, non: detcost.compute_eer([tar, non], [0]),
        lambda tar, non: detcost.evaluate(tar, non, auc=True),
        lambda tar, non: detcost.evaluate_stream([(tar, non)]),
    ],
)
def test_what_needs_the_whole_order_is_refused_without_computing(call):
    scores = da.from_delayed(dask.delayed(pytest.fail)("computed"), (10,), float)
    with pytest.raises((TypeError, ValueError), match="in memory"):
        call(scores, scores)


def test_equalized_partitions():
    tar, non = shapes.make("balanced, EER 16 %", 3000)
    plain = [tar[:100], tar[100:]], [non[:900], non[900:]]
    lazy = ([da.from_array(x, 250) for x in partitions] for partitions in plain)
    assert detcost.fast_eval_equalized_dcf_eer(*lazy, 0.1) == detcost.fast_eval_equalized_dcf_eer(
        *plain, 0.1
    )


def test_series():
    pandas, frames = (
        pytest.importorskip("pandas"),
        pytest.importorskip("dask.dataframe", exc_type=ImportError),
    )
    scores, labels = shapes.labelled(*shapes.make("balanced, EER 16 %", 600))
    frame = frames.from_pandas(pandas.DataFrame({"score": scores, "label": labels}), npartitions=3)
    expected = detcost.evaluate(scores, labels=labels)
    for given in labels, frame["label"]:
        assert detcost.evaluate(frame["score"], labels=given).hull == expected.hull
    tar, non = frame["score"][frame["label"]], frame["score"][~frame["label"]]
    assert detcost.fast_eval_equalized_dcf_eer([tar], [non], 0.01)[0] == expected.min_dcf[0]


def test_nan_is_found_by_block():
    non = da.from_array(np.array([0, 0, 0, np.nan, np.nan]), 2)
    with pytest.raises(ValueError, match=r"block 1 of non has 1 NaN score.* of 2 in all"):
        detcost.compute_eer([1.0], non)


def test_an_array_that_changes_is_an_error():
    rng = np.random.default_rng(0)
    non = da.zeros(4000, chunks=1000).map_blocks(lambda block: rng.random(len(block)), dtype=float)
    with pytest.raises(ValueError, match="changed between passes"):
        detcost.compute_eer(np.linspace(0, 1, 500), non)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_cluster_that_loses_a_worker_in_mid_pass(tmp_path):
    distributed = pytest.importorskip("distributed")
    tar, non = shapes.make("balanced, EER 16 %", 40_000)
    test_process, reads = os.getpid(), tmp_path / "reads"

    def read(block, block_id=None):
        """The third read of one block, in the pass that refines, kills its worker."""
        if block_id == (0,) and os.getpid() != test_process:
            with open(reads, "ab") as log:
                log.write(b".")
            if reads.stat().st_size == 3:
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster),
    ):
        result = detcost.evaluate(
            da.from_array(tar, 3000), da.from_array(non, 1000).map_blocks(read, dtype=float)
        )
    assert reads.stat().st_size > 3
    assert oracle.rank_based(result) == oracle.rank_based(detcost.evaluate(tar, non))
