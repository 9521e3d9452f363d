"""The parts of peers.py: what each peer runs, how its results are checked, and the targets."""
