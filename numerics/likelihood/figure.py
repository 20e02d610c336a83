"""One figure for an estimate: the fitted density, and the likelihood along each parameter."""

from functools import partial

from matplotlib.axes import Axes

from numerics import plots
from numerics.inputs import Floats
from numerics.likelihood import Estimate, Estimator


def save_fit(
    path: str, estimator: Estimator, sample: Floats, estimate: Estimate, name: str
) -> None:
    log_likelihood = estimator.log_likelihood(sample)

    def along(parameter: str, value: float) -> float:
        return log_likelihood({**estimate, parameter: value})

    def draw(first: Axes, *others: Axes) -> None:
        plots.fitted_density(
            sample,
            lambda x: estimator.density(x, estimate),
            discrete=estimator.model.discrete,
            name=name,
            ax=first,
        )
        for (parameter, value), ax in zip(estimate.items(), others, strict=True):
            error = estimate.stderr[parameter]
            plots.likelihood_curve(partial(along, parameter), value, error, name=parameter, ax=ax)

    plots.save(path, draw, panels=1 + len(estimate))
