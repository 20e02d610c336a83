"""The data sets of the solver benchmark, generated from a fixed seed."""

import numpy as np

KINDS = ("standardised", "raw correlated", "rare positives", "rare indicators", "sorted", "Fortran")


def columns_and_signal(rows, width, kind, random):
    X = random.standard_normal((rows, width))
    signal = X @ (random.standard_normal(width) * 1.5 / np.sqrt(width))
    if kind == "raw correlated":
        for column in range(1, width):
            X[:, column] = 0.8 * X[:, column - 1] + 0.6 * X[:, column]
        X += random.uniform(-5, 20, width)
        X *= 10 ** random.uniform(-1, 3, width)
    if kind == "rare indicators":
        count = max(1, width // 5)
        X[:, -count:] = random.random((rows, count)) < max(2e-4, 40 / rows)
        signal = signal + X[:, -count:] @ random.uniform(-1, 1, count)
    return (np.asfortranarray(X) if kind == "Fortran" else X), signal


def classification(rows, width, kind, seed=0):
    random = np.random.default_rng(seed)
    X, signal = columns_and_signal(rows, width, kind, random)
    level = np.log(max(0.002, 10 * width / rows)) - 1 if kind == "rare positives" else 0.3
    y = (random.logistic(size=rows) < signal + level).astype(int)
    if kind == "sorted":
        order = np.argsort(y, kind="stable")
        return X[order], y[order]
    return X, y


def regression(rows, width, kind, seed=0):
    random = np.random.default_rng(seed)
    X, signal = columns_and_signal(rows, width, kind, random)
    return X, 2 + signal + random.standard_normal(rows)
