"""`derive list`: the catalog's names and titles."""

import json
from argparse import ArgumentParser, Namespace

from derivations.cli.output import emit


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(arguments: Namespace) -> int:
    from derivations.catalog import ENTRIES

    if arguments.format == "json":
        entries = [{"name": name, "title": entry.title} for name, entry in ENTRIES.items()]
        emit(json.dumps({"derivations": entries}, indent=2))
    else:
        width = max(map(len, ENTRIES))
        emit("\n".join(f"{name:{width}}  {entry.title}" for name, entry in ENTRIES.items()))
    return 0
