"""The fits as scikit-learn estimators, for pipelines and searches. Needs the `sklearn` extra."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from derivations.errors import InputError
from numerics.inputs import Floats
from numerics.linear.fits import fit_least_squares, fit_logistic
from numerics.linear.results import Fit
from numerics.textbook import sigmoid


class _LinearModel(BaseEstimator):
    l2: float
    fit_intercept: bool

    def _fit(self, solver: Any, X: Any, y: Any, sample_weight: Any) -> Fit:
        names = getattr(self, "feature_names_in_", None)
        options = {"intercept": self.fit_intercept, "l2": self.l2, "names": names}
        fit = solver(X, y, sample_weight=sample_weight, **options)
        self.plane_ = fit.plane  # Not the fit itself, which refers to the data.
        return fit

    def _signal(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.plane_(validate_data(self, X, reset=False, dtype=float))


class Ridge(RegressorMixin, _LinearModel):
    """`fit_least_squares`. `l2` is alpha, and like it 1 by default; 0 gives plain least squares."""

    def __init__(self, *, l2: float = 1.0, fit_intercept: bool = True) -> None:
        self.l2, self.fit_intercept = l2, fit_intercept

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        fit = self._fit(fit_least_squares, X, y, sample_weight)
        self.coef_, self.intercept_ = fit.coef, fit.intercept
        return self

    def predict(self, X: Any) -> Floats:
        return self._signal(X)


class LogisticRegression(ClassifierMixin, _LinearModel):
    """`fit_logistic`, for two classes. `l2` is 1 / C, and like C it is 1 by default."""

    def __init__(self, *, l2: float = 1.0, fit_intercept: bool = True) -> None:
        self.l2, self.fit_intercept = l2, fit_intercept

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(y)
        if type_of_target(y) != "binary":
            raise InputError(
                "Only binary classification is supported. Wrap this in OneVsRestClassifier."
            )
        fit = self._fit(fit_logistic, X, y, sample_weight)
        self.classes_ = np.unique(y)
        self.coef_, self.intercept_ = fit.coef[None], np.array([fit.intercept])
        return self

    def decision_function(self, X: Any) -> Floats:
        return self._signal(X)

    def predict(self, X: Any) -> Any:
        is_positive = self._signal(X) > 0
        return self.classes_[is_positive.astype(int)]

    def predict_proba(self, X: Any) -> Floats:
        return sigmoid(np.outer(self._signal(X), [-1, 1]))

    def predict_log_proba(self, X: Any) -> Floats:
        return np.log(self.predict_proba(X))
