"""Stable, fast solvers, lambdified from the derivations."""

from derivations.exports import lazy_exports

__getattr__ = lazy_exports(
    globals(),
    {
        "InputError": "derivations.errors",
        "function": "numerics.vectorised",
        "sigmoid": "numerics.textbook",
        "signed_distance": "numerics.textbook",
        "cross_entropy": "numerics.textbook",
        "cross_entropy_gradient": "numerics.textbook",
        "fit_logistic": "numerics.linear.fits",
        "fit_least_squares": "numerics.linear.fits",
        "fit_linear": "numerics.linear.fits",
        "fit_perceptron": "numerics.linear.teaching",
        "gradient_descent": "numerics.linear.teaching",
        "SeparationError": "numerics.linear.errors",
        "CollinearityError": "numerics.linear.errors",
        "ConvergenceError": "numerics.linear.errors",
        "Estimate": "numerics.likelihood",
        "NoMaximumError": "numerics.likelihood.verdict",
        "estimator": "numerics.likelihood",
        "exponential_rate": "numerics.likelihood",
        "gaussian_mean": "numerics.likelihood",
    },
)
