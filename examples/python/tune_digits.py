"""Tunes PCA and a random forest on handwritten digits, with lowdim's PCA and then with scikit-learn's."""

from typing import Any

import sklearn.decomposition
from scipy.stats import randint
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RandomizedSearchCV, train_test_split
from sklearn.pipeline import Pipeline

import lowdim


def tune(pca: Any) -> tuple[float, int]:
    """The accuracy on held-out digits, and the components that the search chose."""
    x_train, x_test, y_train, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
    pipeline = Pipeline([("pca", pca), ("forest", RandomForestClassifier(n_estimators=60, random_state=0))])
    choices = {"pca__n_components": randint(5, 50), "forest__max_depth": [8, 16, None]}
    search = RandomizedSearchCV(pipeline, choices, n_iter=8, cv=3, n_jobs=2, random_state=0).fit(x_train, y_train)
    return search.score(x_test, y_test), search.best_params_["pca__n_components"]


if __name__ == "__main__":
    for name, pca in [("lowdim", lowdim.PCA()), ("scikit-learn", sklearn.decomposition.PCA())]:
        print("{:<14}accuracy {:.4f} with {} components".format(name, *tune(pca)))
