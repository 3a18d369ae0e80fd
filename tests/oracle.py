"""Every rank-based figure from a full sort, in exact fractions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np


class Point(NamedTuple):
    threshold: float
    p_miss: Fraction
    p_fa: Fraction


def roc(tar, non, tar_weights=None, non_weights=None):
    masses = []
    for scores, weights in (tar, tar_weights), (non, non_weights):
        masses.append(Counter())
        weights = [1] * len(scores) if weights is None else map(Fraction, weights.tolist())
        for score, weight in zip(np.asarray(scores).tolist(), weights, strict=True):
            if weight:
                masses[-1][score] += weight
    n_tar, n_non = (mass.total() for mass in masses)
    points, misses, alarms = [], 0, n_non
    for score in sorted({*masses[0], *masses[1]}):
        points.append(Point(score, Fraction(misses, n_tar), Fraction(alarms, n_non)))
        misses, alarms = misses + masses[0][score], alarms - masses[1][score]
    return [*points, Point(math.nan if score == math.inf else math.inf, Fraction(1), Fraction(0))]


def hull(points):
    vertices = []
    for c in points:
        while len(vertices) > 1:
            a, b = vertices[-2:]
            if (b.p_miss - a.p_miss) * (b.p_fa - c.p_fa) < (c.p_miss - b.p_miss) * (
                a.p_fa - b.p_fa
            ):
                break
            vertices.pop()
        vertices.append(c)
    return vertices


def crossing(points):
    a, b = next((a, b) for a, b in pairwise(points) if b.p_miss >= b.p_fa)
    return (a.p_fa * b.p_miss - a.p_miss * b.p_fa) / (a.p_fa - a.p_miss + b.p_miss - b.p_fa)


def nearest(points):
    return min(points, key=lambda point: abs(point.p_miss - point.p_fa))


def kaldi(tar, non):
    tar, non = sorted(tar), sorted(non, reverse=True)
    beats = (k for k in range(len(tar)) if tar[k] > non[k * len(non) // len(tar)])
    return next(beats, len(tar) - 1) / len(tar)


def auc(points):
    return sum((a.p_fa - b.p_fa) * (1 - (a.p_miss + b.p_miss) / 2) for a, b in pairwise(points))


def cllr(tar, non, tar_weights=None, non_weights=None):
    with np.errstate(all="ignore"):
        losses = np.logaddexp(0, -np.asarray(tar, float)), np.logaddexp(0, np.asarray(non, float))
    means = np.average(losses[0], weights=tar_weights), np.average(losses[1], weights=non_weights)
    return sum(means) / math.log(4)


def rank_based(result):
    """What may not depend on kernel, threads, order or chunks: all but the last bits of Cllr."""
    figures = result.to_dict()
    del figures["cllr"]
    return figures, result.hull, result.det
