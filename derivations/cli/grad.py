"""Derive the gradient of a loss, step by step."""

from argparse import ArgumentParser, Namespace

from derivations.cli.output import emit


def add_arguments(parser: ArgumentParser) -> None:
    from derivations.rendering import FORMATS

    parser.add_argument("expression", help=r"the loss in LaTeX, such as '\|Xw - y\|^2'")
    parser.add_argument(
        "--wrt",
        required=True,
        nargs="+",
        action="extend",
        metavar="NAME",
        help="the scalar, vector or matrix to differentiate in",
    )
    parser.add_argument(
        "--assume",
        nargs="+",
        action="extend",
        default=[],
        metavar="FACT",
        help=r"a fact such as 'A is symmetric', 'x > 0' or 'w \in \mathbb{R}^d'",
    )
    parser.add_argument("--hessian", action="store_true", help="derive second derivatives too")
    parser.add_argument(
        "--format",
        choices=[*FORMATS, "python"],
        default="text",
        help="python is standalone NumPy source (default: text)",
    )


def run(arguments: Namespace) -> int:
    from derivations.deriving.gradients import gradient
    from derivations.rendering import render
    from numerics.vectorised import source

    derivation = gradient(
        arguments.expression, arguments.wrt, assume=arguments.assume, hessian=arguments.hessian
    )
    if arguments.format == "python":
        emit(source(derivation), "python")
    else:
        example = source(derivation) if arguments.format == "ipynb" else ""
        emit(render(derivation, arguments.format, example=example), arguments.format)
    return 0
