"""Runs scikit-learn's own tests on lowdim's estimators. At least 90% must pass, and only these may fail.

usage: scikit_learns_tests.py FOLDER    that has the pytest plugin swap_in_lowdim.py
"""

import os
import re
import subprocess
import sys
from collections import Counter

FLOOR = 0.9
MODULES = [
    "decomposition.tests.test_pca",
    "decomposition.tests.test_incremental_pca",
    "decomposition.tests.test_truncated_svd",
    "tests.test_random_projection",
    "manifold.tests.test_locally_linear",
    "preprocessing.tests.test_data",
]
CHOICE = "not test_data.py or standard_scaler or test_scaler or partial_fit_sparse"

EXPECTED = {
    "the wording of an error": ["test_too_many_samples_to_find_a_safe_embedding"],
    "private parts": ["test_pca_svd_solver_auto", "test_standard_scaler_callback_support"],
    "the wording of an error, or one for what lowdim can do": [
        "test_incremental_pca_validation",
        "test_n_components_mle_error",
        "test_pca_validation",
    ],
    "an error for what lowdim can do": [
        "test_fit_mle_too_few_samples",
        "test_incremental_pca_set_params",
        "test_incremental_pca_sparse",
        "test_sparse_pca_solver_error",
        "test_too_many_components",
    ],
    "a result that docs/python.md lists as improved": [
        "test_correct_RandomProjection_dimensions_embedding",
        "test_mle_simple_case",
        "test_pca_score",
        "test_pca_zero_noise_variance_edge_cases",
        "test_standard_scaler_near_constant_features",
    ],
}

command = [sys.executable, "-m", "pytest", "-p", "swap_in_lowdim", "-p", "no:cacheprovider", "-q", "-rfEp", "--tb=no"]
command += ["-k", CHOICE, "--pyargs", *(f"sklearn.{module}" for module in MODULES)]
output = subprocess.run(command, env=os.environ | {"PYTHONPATH": sys.argv[1]}, capture_output=True, text=True).stdout
outcomes = re.findall(r"^(PASSED|FAILED|ERROR) \S*?(\w+(?:\.py)?)(?:\[| |$)", output, re.MULTILINE)

reasons = {name: reason for reason, names in EXPECTED.items() for name in names}
failures = Counter(reasons.get(name, f"NO REASON: {name}") for outcome, name in outcomes if outcome != "PASSED")
passed = len(outcomes) - failures.total()
print(f"{passed} of scikit-learn's {len(outcomes)} cases pass. The others expect:")
for reason, count in failures.most_common():
    print(f"{count:4}  {reason}")
sys.exit(len(outcomes) < 900 or passed < FLOOR * len(outcomes) or not failures.keys() <= EXPECTED.keys())
