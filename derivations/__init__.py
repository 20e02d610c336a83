"""Check hand derivations, and derive new ones."""

from derivations.exports import lazy_exports

__getattr__ = lazy_exports(
    globals(),
    {
        "Derivation": "derivations.deriving.derivation",
        "gradient": "derivations.deriving.gradients",
        "InputError": "derivations.errors",
        "Report": "derivations.checking.report",
        "Verdict": "derivations.checking.report",
        "assert_valid": "derivations.checking",
        "check": "derivations.checking",
        "check_paths": "derivations.checking",
        "mle": "derivations.deriving.likelihood",
    },
)
