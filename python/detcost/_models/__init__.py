"""Fusion and calibration: the Fisher discriminant, logistic regression and PAV."""

from .discriminant import FisherDiscriminant
from .fisher import fisher_cut, fisher_proj, normal_cov, normal_mean
from .loading import load_model
from .logistic import LogisticCalibration
from .model import Model
from .pav import PAVCalibration
from .samples import Normal2D

__all__ = [
    "FisherDiscriminant",
    "LogisticCalibration",
    "Model",
    "Normal2D",
    "PAVCalibration",
    "fisher_cut",
    "fisher_proj",
    "load_model",
    "normal_cov",
    "normal_mean",
]
