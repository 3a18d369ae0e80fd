"""Fusion and calibration: the Fisher discriminant, logistic regression and PAV."""

__all__: list[str] = []
