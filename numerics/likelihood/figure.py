"""One figure for an estimate: the fitted density, and the likelihood along each parameter."""

from matplotlib.axes import Axes

from numerics import plots
from numerics.inputs import Floats
from numerics.likelihood import Estimate, Estimator


def save_fit(
    path: str, estimator: Estimator, sample: Floats, estimate: Estimate, name: str
) -> None:
    def draw(first: Axes, *others: Axes) -> None:
        plots.fitted_density(
            sample,
            lambda x: estimator.density(x, estimate),
            discrete=estimator.model.discrete,
            name=name,
            ax=first,
        )
        plots.likelihood_curves(estimator.log_likelihood(sample), estimate, axes=others)

    plots.save(path, draw, panels=1 + len(estimate))
