"""`derive grad`: the gradient of a loss, step by step."""

from argparse import ArgumentParser, Namespace

from derivations.cli.output import emit
from derivations.rendering import FORMATS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "expression", metavar="EXPRESSION", help=r"the loss in LaTeX, such as '\|Xw - y\|^2'"
    )
    parser.add_argument(
        "--wrt",
        required=True,
        action="append",
        metavar="NAME",
        help="the scalar, vector or matrix to differentiate in; repeat it for several",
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
        help="python is standalone NumPy source",
    )


def run(arguments: Namespace) -> int:
    from derivations.checking.report import Verdict
    from derivations.deriving.gradients import gradient
    from derivations.rendering import judge, render

    given = arguments.expression, arguments.wrt
    derivation = gradient(*given, assume=arguments.assume, hessian=arguments.hessian)
    if arguments.format == "python":
        from numerics.vectorised import source

        emit(source(derivation), "python")
        return 0
    usage = ""
    if arguments.format == "ipynb":
        from numerics.exhibits.examples import example

        options = f"assume={arguments.assume!r}, hessian={arguments.hessian}"
        call = f"derivations.gradient({given[0]!r}, {given[1]!r}, {options})"
        usage = example(derivation, "import derivations", call)
    emit(render(derivation, arguments.format, example=usage), arguments.format)
    return int(judge(derivation).report.counts[Verdict.REFUTED] > 0)
