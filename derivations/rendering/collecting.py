"""Finding the derivations in a user's own Python file, which is run to do so."""

import inspect
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from derivations.deriving.derivation import Derivation
from derivations.errors import InputError

_MODULE = "__derivations__"
_MAKERS = {"Derivation", "gradient", "mle"}


def collect(path: Path) -> dict[str, tuple[Derivation, bool]]:
    """The file's public derivations by name, each with whether the name is that of a function."""
    if path.suffix.lower() != ".py" or not path.is_file():
        raise InputError(f"{path} is not a Python file; give a .py file that defines derivations")
    sys.path.insert(0, str(path.parent))  # As when Python runs it.
    try:
        namespace = runpy.run_path(str(path), run_name=_MODULE)
        public = {name: value for name, value in namespace.items() if not name.startswith("_")}
        values = {name: v() if _makes_derivation(v) else v for name, v in public.items()}
    except Exception as error:  # The user's code may raise anything.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(str(path.parent))
    found = {n: (v, v is not public[n]) for n, v in values.items() if isinstance(v, Derivation)}
    if not found:
        raise InputError(
            f"{path} defines no derivation: assign one to a name, or write a function with no "
            "arguments that returns one"
        )
    return found


def _makes_derivation(value: Any) -> bool:
    """Other functions are left uncalled, since they may do anything."""
    if not inspect.isfunction(value) or value.__module__ != _MODULE or value.__name__ == "main":
        return False
    signature = inspect.signature(value)
    if any(parameter.default is parameter.empty for parameter in signature.parameters.values()):
        return False
    if signature.return_annotation is signature.empty:
        return bool(_MAKERS & set(value.__code__.co_names))
    return "Derivation" in str(signature.return_annotation)
