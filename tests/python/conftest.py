import os
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def device():
    return os.environ.get("LOWDIM_TEST_DEVICE", "cpu")


@pytest.fixture
def x():
    """Six columns with well-separated variances, off the origin."""
    random = np.random.default_rng(0)
    return (random.normal(size=(200, 6)) * [9, 5, 3, 1, 0.5, 0.2]) @ np.linalg.qr(random.normal(size=(6, 6)))[0] + 50


@pytest.fixture
def command(tmp_path):
    """Runs the installed command in a scratch folder."""
    program = Path(sysconfig.get_path("scripts")) / "lowdim"
    return lambda arguments: subprocess.run([program, *arguments.split()], cwd=tmp_path, check=True)
