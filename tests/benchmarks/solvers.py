"""Time the fits beside their peers, input checks included, and print Markdown tables.

    python tests/benchmarks/solvers.py [logistic] [least-squares] [fresh] [scaling]

A peer counts only if its signal is within 1e-6 RMS of the answer, and it runs at the loosest
tolerance that gets it there. Each time is the least of several runs.
"""

import argparse
import subprocess
import sys
import time
import tracemalloc
import warnings
from functools import partial
from statistics import geometric_mean

import numpy as np
import scipy.linalg
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from solver_cases import KINDS, classification, regression

import numerics

AGREEMENT = 1e-6
LARGE = [(1_000_000, 20), (100_000, 200)]
SHAPES = [(462, 4), (10_000, 20), (100_000, 20), *LARGE]


def weights_of(model):
    return np.append(model.intercept_, model.coef_)


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def scikit(solver, tol, X, y):
    return weights_of(LogisticRegression(C=np.inf, solver=solver, tol=tol).fit(X, y))


def glum(tol, X, y):
    model = GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=tol)
    return weights_of(model.fit(X, y))


def statsmodels(tol, X, y):
    return sm.Logit(y, with_ones(X)).fit(disp=0, tol=tol).params


def ladder(fit, *exponents):
    return [partial(fit, 10.0**-exponent) for exponent in exponents]


# Each peer is a list of attempts, from the loosest to the tightest.
LOGISTIC_PEERS = {
    "newton-cholesky": ladder(partial(scikit, "newton-cholesky"), 4, 6, 8, 10),
    "lbfgs": ladder(partial(scikit, "lbfgs"), 6, 7, 8, 10),
    "glum": ladder(glum, 4, 6, 8, 10),
    "statsmodels": ladder(statsmodels, 3, 8),
}
LEAST_SQUARES_PEERS = {
    "NumPy": [lambda X, y: np.linalg.lstsq(with_ones(X), y)[0]],
    "SciPy": [lambda X, y: scipy.linalg.lstsq(with_ones(X), y)[0]],
    "SciPy gelsy": [lambda X, y: scipy.linalg.lstsq(with_ones(X), y, lapack_driver="gelsy")[0]],
    "scikit-learn": [lambda X, y: weights_of(LinearRegression().fit(X, y))],
}


def timed(run):
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, result


def least_time(run, budget=0.25, at_least=2):
    time.sleep(0.15)  # The BLAS's idle threads spin for a while, at the next runner's expense.
    times = []
    while len(times) < at_least or sum(times) < budget:
        times.append(timed(run)[0])
    return min(times)


def fastest_peer(peers, X, y, answer):
    """Also drops from `peers` one that takes over 2 s and is more than four times the fastest."""
    best = (np.inf, "none")
    for name, attempts in list(peers.items()):
        for attempt in attempts:
            run = partial(attempt, X, y)
            seconds, weights = timed(run)
            is_beaten = seconds > 1.5 * best[0] + 0.05
            gap = weights - answer
            if np.sqrt(np.mean((gap[0] + X @ gap[1:]) ** 2)) <= AGREEMENT:
                again = seconds if is_beaten else least_time(run, at_least=1)
                best = min(best, (min(seconds, again), name))
                if seconds > max(2, 4 * best[0]):
                    del peers[name]
                break
            if is_beaten:
                break
    return best


def compare(fit, peers, make, shapes, kinds):
    print("| rows x columns | data | ours (ms) | fastest peer | its time (ms) | ratio |")
    print("| --- | --- | --: | --- | --: | --: |")
    ratios = []
    for rows, width in shapes:
        contenders = dict(peers)
        for kind in kinds:
            X, y = make(rows, width, kind)
            answer = fit(X, y).weights
            ours = least_time(partial(fit, X, y), at_least=3)
            theirs, peer = fastest_peer(contenders, X, y, answer)
            if peer == "none":
                sys.exit(f"no peer agrees with the answer on {rows} x {width}, {kind}")
            ratios.append(theirs / ours)
            cells = f"{milliseconds(ours)} | {peer} | {milliseconds(theirs)} | {ratios[-1]:.1f}"
            print(f"| {rows:,} x {width} | {kind} | {cells} |", flush=True)
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}; least {min(ratios):.1f}.\n")


def milliseconds(seconds):
    return f"{1e3 * seconds:.{0 if seconds >= 0.1 else 1 if seconds >= 0.01 else 2}f}"


def logistic(shapes):
    compare(numerics.fit_logistic, LOGISTIC_PEERS, classification, shapes or SHAPES, KINDS)


def least_squares(shapes):
    kinds = ("standardised", "raw correlated", "Fortran")
    compare(numerics.fit_least_squares, LEAST_SQUARES_PEERS, regression, shapes or LARGE, kinds)


def fresh(shapes):
    """The data have the heart set's shape; the time is all in importing and deriving."""
    data = "from solver_cases import *; X, y = classification(462, 4, 'standardised')"
    programs = [
        "import numerics; numerics.fit_logistic(X, y)",
        "from sklearn.linear_model import LogisticRegression as L; L(C=np.inf).fit(X, y)",
    ]
    commands = [[sys.executable, "-W", "ignore", "-c", f"{data}; {code}"] for code in programs]
    runs = [partial(subprocess.run, command, check=True, cwd=sys.path[0]) for command in commands]
    ours, theirs = np.min([[timed(run)[0] for run in runs] for _ in range(5)], axis=0)
    print("| fresh process | ours (s) | scikit-learn (s) | ratio |\n| --- | --: | --: | --: |")
    print(f"| import, then fit 462 x 4 | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |\n")


def scaling(shapes):
    print("| fit | rows x columns | time (ms) | ns per row | extra memory, as a share of X |")
    print("| --- | --- | --: | --: | --: |")
    fits = [(numerics.fit_logistic, classification), (numerics.fit_least_squares, regression)]
    for fit, make in fits:
        for rows, width in shapes or [*LARGE[::-1], (3_000_000, 20), (10_000_000, 20)]:
            X, y = make(rows, width, "standardised")
            seconds = least_time(partial(fit, X, y))
            tracemalloc.start()
            fit(X, y)
            share = tracemalloc.get_traced_memory()[1] / X.nbytes
            tracemalloc.stop()
            cells = f"{milliseconds(seconds)} | {1e9 * seconds / rows:.0f} | {share:.1%}"
            print(f"| `{fit.__name__}` | {rows:,} x {width} | {cells} |", flush=True)
    print()


TABLES = {"logistic": logistic, "least-squares": least_squares, "fresh": fresh, "scaling": scaling}


def shape(text):
    rows, width = text.split("x")
    return int(rows), int(width)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--shape", action="append", type=shape, help="such as 50000x30")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # The peers warn of every tolerance that they miss.
    for table in arguments.tables or TABLES:
        TABLES[table](arguments.shape)
