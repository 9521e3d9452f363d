"""Starts the lowdim command. It lies outside the package, whose import would load scikit-learn first."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # which Python ignores
    os.execv(Path(__file__).parents[1] / "lowdim/bin/lowdim", sys.argv)
