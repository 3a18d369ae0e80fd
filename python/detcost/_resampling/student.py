"""Quantiles of Student's t, which neither NumPy nor the standard library has."""

import math
from statistics import NormalDist

import numpy as np

_MOST_DEGREES = 1000


def _central_probability(angle: float, degrees: int) -> float:
    """P(|t| < sqrt(degrees) tan(angle)), by the finite series for whole degrees of freedom."""
    odd, sine, cosine = degrees % 2, math.sin(angle), math.cos(angle)
    k = np.arange(2 + odd, degrees, 2)
    series = (degrees > 1) + float(np.cumprod((k - 1) / k * cosine**2).sum())
    return (angle + sine * cosine * series) * 2 / math.pi if odd else sine * series


def t_over_normal(confidence_level: float, degrees: int) -> float:
    """How many times wider a t interval is than a normal one."""
    degrees = min(degrees, _MOST_DEGREES)
    z = -NormalDist().inv_cdf((1 - confidence_level) / 2)
    peak = 2 * math.exp(math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2)) / math.pi**0.5
    # The probability is concave in the angle, so Newton's steps rise to the root from below.
    angle = math.atan(z / degrees**0.5)
    for _ in range(50):
        shortfall = confidence_level - _central_probability(angle, degrees)
        if shortfall < 1e-14:
            break
        angle += shortfall / (peak * math.cos(angle) ** (degrees - 1))
    return degrees**0.5 * math.tan(angle) / z if z else 1
