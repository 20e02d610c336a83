"""Derived estimators beside `scipy.stats` fits, and deriving beside the import of SymPy.

python tests/benchmarks/estimators.py [fits | deriving]
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

import numerics

sys.path.append(str(Path(__file__).parents[1] / "likelihood"))
from densities import CASES  # noqa: E402

FITS = {"gaussian": 10**7, "exponential": 10**7, "gamma": 10**5, "weibull": 10**5}


def fastest(*jobs, rounds):
    """Each job's least time. They take turns, so that a busy spell slows all alike."""
    times = np.empty((rounds, len(jobs)))
    for turn, place in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[place]()
        times[turn, place] = time.perf_counter() - start
    return times.min(axis=0)


def time_fit(name, size):
    case = CASES[name]
    sample = case.law(*case.truth).rvs(size, random_state=0)
    estimate = numerics.estimator(case.derive())
    family = case.law(*case.truth).dist
    fixed = {} if family.name == "norm" else {"floc": 0}

    def peer():
        return family.fit(sample, **fixed)

    ours = case.law(*estimate(sample).values()).logpdf(sample).mean()
    assert ours >= family.logpdf(sample, *peer()).mean() - 1e-12
    mine, theirs = fastest(lambda: estimate(sample), peer, rounds=2000 if name == "gamma" else 60)
    print(f"| {name} | {size:,} | {1e3 * mine:.3g} | {1e3 * theirs:.3g} | {theirs / mine:.1f} |")


def fits():
    print("| density | values | ours, ms | SciPy, ms | ratio |\n| --- | --- | --- | --- | --- |")
    for name, size in FITS.items():
        time_fit(name, size)


def process(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def deriving():
    """Each command is a fresh process that derives, checks every step and prints the page."""
    ratios, commands = {}, []
    for name, case in CASES.items():
        command = process("-m", "derivations.cli", *case.command())
        mine, sympy = fastest(command, process("-c", "import sympy"), rounds=2)
        ratios[name] = mine / sympy
        commands.append(mine)
    slowest = max(ratios, key=ratios.get)
    print(
        f"{len(ratios)} densities: the median `derive mle` takes {median(commands):.2f} s, or "
        f"{median(ratios.values()):.1f} times `import sympy`; the slowest, {slowest}, "
        f"takes {ratios[slowest]:.1f} times"
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["fits", "deriving"]:
        {"fits": fits, "deriving": deriving}[part]()
