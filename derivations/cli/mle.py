"""Derive the maximum-likelihood estimate for a density, and apply it to data."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from derivations.cli.output import emit
from derivations.errors import InputError

if TYPE_CHECKING:
    from derivations.deriving.likelihood import Likelihood
    from numerics.likelihood import Estimate


def add_arguments(parser: ArgumentParser) -> None:
    from derivations.rendering import FORMATS

    several: dict[str, Any] = {"nargs": "+", "action": "extend"}
    parser.add_argument("density", help=r"the density in LaTeX, such as '\lambda e^{-\lambda x}'")
    parser.add_argument(
        "--for",
        dest="parameters",
        required=True,
        metavar="NAME",
        help="the parameters to estimate, such as mu 'sigma^2'",
        **several,
    )
    parser.add_argument(
        "--assume",
        default=[],
        metavar="FACT",
        help="the support, a parameter's range or a constant: 'x > 0', '0 < p < 1', 'n = 10'",
        **several,
    )
    parser.add_argument("--variable", metavar="NAME", help="the observation's symbol (default: x)")
    parser.add_argument(
        "--prior",
        action="append",
        metavar="DENSITY",
        help="a prior in the parameters, for the MAP estimate; several are multiplied",
    )
    parser.add_argument("--data", metavar="FILE", help="a table that holds the sample")
    parser.add_argument("--column", metavar="NAME", help="its column, if it has more than one")
    parser.add_argument(
        "--decimal", choices=["point", "comma"], help="the table's decimal mark, if it is unclear"
    )
    parser.add_argument("--plot", metavar="FILE", help="draw the fit and the likelihood")
    parser.add_argument("--format", choices=FORMATS, default="text", help="(default: text)")


def run(arguments: Namespace) -> int:
    for option in ("column", "decimal", "plot"):
        if getattr(arguments, option) is not None and arguments.data is None:
            raise InputError(f"--{option} needs --data")

    from derivations.deriving.likelihood import mle
    from derivations.rendering import render

    names = [name for listed in arguments.parameters for name in listed.split(",") if name.strip()]
    options = {key: getattr(arguments, key) for key in ("assume", "variable", "prior")}
    options = {key: value for key, value in options.items() if value}
    derivation = mle(arguments.density, names, **options)
    extra, footer = {}, ""
    if arguments.data is not None:
        estimate = _estimate(derivation, arguments)
        extra = {"estimates": dict(estimate), "stderr": estimate.stderr, "n": estimate.size}
        if arguments.format == "text":
            footer = "\n\n" + estimate.summary()
        else:
            derivation = derivation.with_estimates(estimate, estimate.stderr, estimate.size)
    example = _example(arguments.density, names, options) if arguments.format == "ipynb" else ""
    page = render(derivation, arguments.format, example=example, extra=extra)
    emit(page.rstrip("\n") + footer, arguments.format)
    return 0


def _estimate(derivation: Likelihood, arguments: Namespace) -> Estimate:
    from numerics.likelihood import estimator
    from numerics.likelihood.checks import ObservationError
    from numerics.tables import read_table

    table = read_table(arguments.data, expect=arguments.column, decimal=arguments.decimal)
    if arguments.column is None and len(table.names) > 1:
        raise InputError(f"{arguments.data}: choose one of {', '.join(table.names)} with --column")
    column = table.names[0] if arguments.column is None else arguments.column
    sample = table.numbers(column)
    try:
        estimate = estimator(derivation)(sample)
    except ObservationError as error:
        raise table.fault(column, error.row, error.complaint) from None
    if arguments.plot is not None:
        from numerics.likelihood.figure import save_fit

        save_fit(arguments.plot, estimator(derivation), sample, estimate, table.find(column))
    return estimate


def _example(density: str, names: list[str], options: dict[str, Any]) -> str:
    given = "".join(f", {key}={value!r}" for key, value in options.items())
    return (
        "import derivations\nimport numerics\n\n"
        f"derivation = derivations.mle({density!r}, {names!r}{given})\n"
        "estimate = numerics.estimator(derivation)  # call this with a sample"
    )
