"""Stable, fast solvers, lambdified from the derivations."""

from derivations.exports import lazy_exports

__getattr__ = lazy_exports(
    globals(),
    {
        "InputError": "derivations.errors",
        "sigmoid": "numerics.functions",
        "signed_distance": "numerics.functions",
        "cross_entropy": "numerics.functions",
        "cross_entropy_gradient": "numerics.functions",
        "fit_logistic": "numerics.linear.fits",
        "fit_least_squares": "numerics.linear.fits",
        "fit_linear": "numerics.linear.fits",
        "fit_perceptron": "numerics.linear.teaching",
        "gradient_descent": "numerics.linear.teaching",
        "SeparationError": "numerics.linear.errors",
        "CollinearityError": "numerics.linear.errors",
        "ConvergenceError": "numerics.linear.errors",
    },
)
