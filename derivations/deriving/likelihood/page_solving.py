"""The page's section that goes from the scores to the estimates."""

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.symbol import Str

from derivations.algebra.notation import Sum, Written, latex
from derivations.deriving.likelihood.model import plain_name
from derivations.deriving.likelihood.sample import SIZE, Mean, Median
from derivations.deriving.likelihood.solution import Stage
from derivations.deriving.likelihood.writer import Writer, equation, inline

_AT_EDGE = {
    "rising": "Given that, it rises with {0}, so the estimate is the greatest {0} allowed:",
    "falling": "Given that, it falls as {0} grows, so the estimate is the least {0} allowed:",
    "flat": "It is the same for every {0} allowed, so each is a maximum. The middle one is",
    "ends": "It rises as either end closes in, so the ends meet the extreme observations. For {0},",
}


def estimates(w: Writer) -> None:
    solution, mean = w.solution, Mean(w.model.variable, w.model.variable)
    w.section("Solving for the maximum")
    if sp.Tuple(*(stage.value for stage in solution.stages), *solution.equations.values()).has(
        mean
    ):
        w.define(w.notation.bar, w.notation.sums(mean), "Write the sample mean as")
    for stage in solution.stages:
        lead = _root(w, stage, stage.root.cleared) if stage.root else _edge(w, stage)
        if not solution.equations:
            _name_when_ready(w, stage, lead)
        elif stage.kind != "root":
            _name(w, stage, lead)
    if solution.equations:
        _without_closed_form(w)


def _name(w: Writer, stage: Stage, lead: str) -> None:
    hat = w.notation.hats[stage.parameter]
    value = w.notation.estimated(stage.value)
    w.define(hat, value, lead)
    simple = {name.lhs: name.rhs for name in w.page.definitions if name.rhs.is_Symbol}
    w.page = w.page.conclude(equation(hat, value.xreplace(simple)))
    w.page = w.page.keep(plain_name(stage.parameter), hat)


def _name_when_ready(w: Writer, stage: Stage, lead: str) -> None:
    """Name the estimate, and then any that was found earlier in terms of it."""
    if stage.value.has(*(p for p in w.model.parameters if plain_name(p) not in w.page.results)):
        return
    _name(w, stage, lead)
    for earlier in w.solution.stages[: w.solution.stages.index(stage)]:
        if plain_name(earlier.parameter) not in w.page.results:
            _name_when_ready(w, earlier, "and, going back,")


def _root(w: Writer, stage: Stage, cleared: Expr) -> str:
    notation, parameter, name = w.notation, stage.parameter, inline(stage.parameter)
    w.begin(equation(notation.sums(stage.score), 0), _setting(w, parameter, stage.score))
    scale = 1 if cleared.has(SIZE) else SIZE
    terms = [notation.sums(scale * term) for term in sp.Add.make_args(cleared)]
    right = -sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
    sides = sorted([sp.Add(*terms) + right, right], key=lambda side: not side.has(parameter))
    w.step(equation(*sides), "Multiply through by factors that are never zero, and rearrange.")
    solved = equation(parameter, notation.sums(stage.value))
    is_linear = sp.Add(*terms).replace(Sum, lambda *_: 1).diff(parameter, 2) == 0
    w.step(solved, f"Solve for {name}{'' if is_linear else '; no other root is in its range'}.")
    return "So the estimate is"


def _edge(w: Writer, stage: Stage) -> str:
    name = inline(stage.parameter)
    if not isinstance(stage.value, Median):
        lead = "The support must hold every observation, or the likelihood is zero."
        return f"{lead} {_AT_EDGE[stage.kind].format(name)}"
    return (
        f"The {w.noun} has a kink wherever {name} meets one of the values "
        f"{inline(w.notation.each(stage.value.body))}. It rises while more of them lie above "
        f"{name} than below, and falls after that, so it peaks at their median "
        f"{inline(w.notation.sums(stage.value))}. (For an even count it is level between the "
        "middle two, and we take their midpoint.)"
    )


def _without_closed_form(w: Writer) -> None:
    solution, notation = w.solution, w.notation
    names = inline(*solution.equations)
    w.remark(f"There is no closed form for {names}, as far as algebra can tell.")
    for stage in (stage for stage in solution.in_order if stage.root):
        hat = notation.hats[stage.parameter]
        w.page = w.page.conclude(equation(hat, notation.estimated(stage.value)))
    hats = ", ".join(latex(notation.hats[parameter]) for parameter in solution.equations)
    unknown = f"({hats})" if len(solution.equations) > 1 else hats
    for parameter, score in solution.equations.items():
        if parameter in solution.kinks or parameter in w.model.integers:
            w.remark(f"The score for {inline(parameter)} need not vanish at the maximum.")
            result = rf"{unknown} \text{{ maximises }} {latex(w.objective)}"
        else:
            each = notation.means(_per_observation(score))
            w.begin(equation(each, 0), _setting(w, parameter, score))
            result = rf"{unknown} \text{{ is a root of }} {latex(each)}"
        w.page = w.page.conclude(Written(Str(result)))
    if solution.is_exponential_family:
        caution = "With one sufficient statistic for each parameter, a peak is the only one."
    else:
        caution = (
            "A root need not be the maximum, nor the maximum a root, so it climbs from many "
            "points, tries every kink and edge, and keeps the highest."
        )
    w.remark(f"The estimator solves for {names} numerically, inside the domain. {caution}")


def _setting(w: Writer, parameter: Symbol, score: Expr) -> str:
    changed = ", with the above substituted," * (score != w.solution.scores[parameter])
    return f"Set the score for {inline(parameter)}{changed} to zero:"


def _per_observation(score: Expr) -> Expr:
    terms = sp.Add.make_args(score)
    return sp.Add(*(t / SIZE for t in terms)) if all(t.has(SIZE) for t in terms) else score
