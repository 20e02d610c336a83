"""Our estimators in place of their namesakes, with the arguments that pipelines already use."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import linear_model
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from numerics import InputError
from numerics.sklearn import LogisticRegression, Ridge

random = np.random.default_rng(0)
X = random.integers(0, 4, size=(120, 2))
y = np.where(X[:, 0] + random.logistic(size=120) > 2.5, "yes", "no")


@pytest.mark.parametrize("weights", [None, random.uniform(0.5, 3, size=120)])
@pytest.mark.parametrize(
    "options",
    [{"C": 0.05}, {"C": np.inf}, {"class_weight": "balanced"}, {"class_weight": {"yes": 4}}],
)
@pytest.mark.filterwarnings("ignore:Setting penalty=None")
def test_the_same_options_give_the_same_fit(options, weights):
    theirs = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12, **options)
    ours = LogisticRegression(**options).fit(X, y, weights)
    assert ours.predict_proba(X) == pytest.approx(theirs.fit(X, y, weights).predict_proba(X))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (LogisticRegression(), linear_model.LogisticRegression(tol=1e-12)),
        (Ridge(), linear_model.Ridge(tol=1e-12)),
    ],
)
def test_one_hot_columns_may_be_sparse(ours, theirs):
    for model in (ours, theirs):
        make_pipeline(OneHotEncoder(), model).fit(X, (y == "yes") * 1)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"), [({"C": 2, "l2": 3}, "not both"), ({"C": 0}, "must be positive")]
)
def test_an_unclear_penalty_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        LogisticRegression(**options).fit(X, y)


def test_a_huge_sparse_matrix_is_refused_before_it_is_made_dense():
    with pytest.raises(InputError, match="at most"):
        LogisticRegression().fit(csr_array((120, 10**7)), y)
