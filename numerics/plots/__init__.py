"""Figures, drawn from the derived functions. Each takes the axes to draw on, and returns them."""

from numerics.plots.canvas import figure, save
from numerics.plots.concepts import descent_path, feature_space, hyperplane, sigmoid_reflection
from numerics.plots.fits import decision_boundary, fitted_model, regression_line
from numerics.plots.likelihood import fitted_density, likelihood_curve, likelihood_curves

__all__ = [
    "decision_boundary",
    "descent_path",
    "feature_space",
    "figure",
    "fitted_density",
    "fitted_model",
    "hyperplane",
    "likelihood_curve",
    "likelihood_curves",
    "regression_line",
    "save",
    "sigmoid_reflection",
]
