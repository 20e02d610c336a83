"""The fits as scikit-learn estimators, for pipelines and searches. Needs the `sklearn` extra."""

from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from derivations.errors import InputError
from numerics.inputs import Floats
from numerics.linear.fits import fit_least_squares, fit_logistic
from numerics.linear.results import Fit
from numerics.textbook import sigmoid

_SPARSE_CELLS = 100_000_000


def _dense(X: Any) -> Floats:
    """The fits need dense columns, but `OneHotEncoder` hands on sparse ones by default."""
    if not issparse(X):
        return X
    if X.shape[0] * X.shape[1] > _SPARSE_CELLS:
        raise InputError(
            f"a sparse X is made dense, so it may have at most {_SPARSE_CELLS:,} cells"
        )
    return X.toarray()


class _LinearModel(BaseEstimator):
    l2: float
    fit_intercept: bool

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _fit(self, solver: Any, X: Any, y: Any, sample_weight: Any, l2: float) -> Fit:
        names = getattr(self, "feature_names_in_", None)
        options = {"intercept": self.fit_intercept, "l2": l2, "names": names}
        fit = solver(_dense(X), y, sample_weight=sample_weight, **options)
        self.plane_ = fit.plane  # Not the fit itself, which refers to the data.
        return fit

    def _signal(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, accept_sparse="csr")
        return self.plane_(_dense(X))


class Ridge(RegressorMixin, _LinearModel):
    """`fit_least_squares`. `l2` is alpha, and like it 1 by default; 0 gives plain least squares."""

    def __init__(self, *, l2: float = 1.0, fit_intercept: bool = True) -> None:
        self.l2, self.fit_intercept = l2, fit_intercept

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2, accept_sparse="csr")
        fit = self._fit(fit_least_squares, X, y, sample_weight, self.l2)
        self.coef_, self.intercept_ = fit.coef, fit.intercept
        return self

    def predict(self, X: Any) -> Floats:
        return self._signal(X)


class LogisticRegression(ClassifierMixin, _LinearModel):
    """`fit_logistic`, for two classes. The penalty is `l2`, or else 1 / `C`."""

    def __init__(
        self,
        *,
        l2: float = 1.0,
        C: float = 1.0,
        fit_intercept: bool = True,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        self.l2, self.C = l2, C
        self.fit_intercept, self.class_weight = fit_intercept, class_weight

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, ensure_min_samples=2, accept_sparse="csr")
        check_classification_targets(y)
        if type_of_target(y) != "binary":
            raise InputError(
                "Only binary classification is supported. Wrap this in OneVsRestClassifier."
            )
        if not self.C > 0:
            raise InputError(f"C must be positive, not {self.C}")
        if self.C != 1 and self.l2 != 1:
            raise InputError("give the penalty as l2 or as C, not both")
        classes = np.unique(y)
        if self.class_weight is not None:
            sample_weight = self._weigh_classes(classes, y, sample_weight)
        fit = self._fit(fit_logistic, X, y, sample_weight, self.l2 if self.C == 1 else 1 / self.C)
        self.classes_ = classes
        self.coef_, self.intercept_ = fit.coef[None], np.array([fit.intercept])
        return self

    def _weigh_classes(self, classes: Any, y: Any, sample_weight: Any) -> Floats:
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        by_class = compute_class_weight(
            self.class_weight, classes=classes, y=y, sample_weight=weights
        )
        return weights * by_class[np.searchsorted(classes, y)]

    def decision_function(self, X: Any) -> Floats:
        return self._signal(X)

    def predict(self, X: Any) -> Any:
        is_positive = self._signal(X) > 0
        return self.classes_[is_positive.astype(int)]

    def predict_proba(self, X: Any) -> Floats:
        return sigmoid(np.outer(self._signal(X), [-1, 1]))

    def predict_log_proba(self, X: Any) -> Floats:
        return np.log(self.predict_proba(X))
