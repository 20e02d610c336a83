"""Write a solved model out as a derivation, in the order of a lecture."""

import sympy as sp
from sympy import log

from derivations.algebra.notation import Product, Sum, latex
from derivations.deriving.likelihood.page_curvature import maximum, standard_errors
from derivations.deriving.likelihood.page_solving import estimates
from derivations.deriving.likelihood.sample import SIZE
from derivations.deriving.likelihood.solution import Solution
from derivations.deriving.likelihood.writer import Likelihood, Writer, inline


def write(solution: Solution) -> Likelihood:
    writer = Writer(solution)
    for section in (_log_likelihood, _statistics, _scores, estimates, maximum, standard_errors):
        section(writer)
    return writer.page


def _log_likelihood(w: Writer) -> None:
    model, notation, solution = w.model, w.notation, w.solution
    w.assume(notation.domain())
    kind = "probability mass function" if model.discrete else "density"
    if abs(model.total - 1) > 1e-6:
        kind += ", up to a factor that is free of the parameters,"
    sample = r", \dots, ".join(latex(notation.observation.base[n]) for n in (1, notation.size))
    f = sp.Function(notation.name("f", "q"))
    lead = f"The observations ${sample}$ are independent, and each has the {kind}"
    w.define(f(model.variable), model.density, lead)
    w.assume(notation.support(), "That holds on the support, so assume of each observation that")
    likelihood = Product(f(notation.observation), notation.limits)
    lead = "The likelihood is the product of the densities"
    if w.has_prior:
        prior = sp.Function(notation.name("g", "h"))(*model.parameters)
        w.define(prior, model.prior, "The prior is proportional to")
        likelihood *= prior
        lead += ", and the posterior is proportional to that times the prior"
    w.section(f"The {w.noun}")
    w.define(w.objective, log(likelihood), f"{lead}. Its logarithm has the same maximum:")
    density, limits = notation.each(model.density), notation.limits
    w.begin(w.objective)
    w.step(log(model.prior * Product(density, limits), evaluate=False), "Write out the density.")
    w.step(
        Sum(log(density, evaluate=False), limits) + log(model.prior),
        "The logarithm of a product is the sum of the logarithms.",
    )
    terms = Sum(notation.each(solution.observation.value), limits)
    w.step(terms + solution.prior.value, "Expand each logarithm.")
    w.step(notation.sums(solution.objective), "Sum term by term, with constants moved outside.")


def _statistics(w: Writer) -> None:
    solution, moving = w.solution, w.model.moving
    if solution.statistics is None:
        w.remark("A parameter stays inside a sum, so the sample does not reduce to a few totals.")
    elif not solution.statistics:
        w.remark("The data matter only through the support, so their extremes are sufficient.")
    else:
        if solution.expanded != solution.objective:
            w.step(w.notation.sums(solution.expanded), "Expand, to part data from parameters.")
        sums = inline(*(w.notation.sums(SIZE * mean) for mean in solution.statistics))
        several = moving or len(solution.statistics) > 1
        w.remark(
            f"The data meet the parameters only through {sums}"
            + " and the extreme observations" * bool(moving)
            + (": these are sufficient statistics." if several else ", a sufficient statistic.")
        )


def _scores(w: Writer) -> None:
    w.section("The score")
    for parameter, score in w.solution.scores.items():
        if score == 0:
            w.remark(f"Within the support, the {w.noun} does not change with {inline(parameter)}.")
            continue
        away = ", away from the kinks" * (parameter in w.solution.kinks)
        away += ", within the support" * (parameter in w.model.moving)
        w.begin(sp.Derivative(w.objective, parameter))
        w.step(w.notation.sums(score), f"Differentiate term by term in {inline(parameter)}{away}.")
        if parameter in w.model.moving:
            w.compare(score)
    if sp.Tuple(*w.solution.scores.values()).has(sp.polygamma):
        w.remark(
            r"Here $\psi$ is the digamma function, the derivative of the logarithm of $\Gamma$."
        )
