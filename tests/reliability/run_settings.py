"""How long a run is, what seeds it, and how it reports."""

import os
import random

IS_LONG = os.environ.get("SCOPEHOOKS_TEST_LONG") == "1"
SEED = os.environ.get("SCOPEHOOKS_TEST_SEED", "1")


def length(brief, long):
    return long if IS_LONG else brief


def dice(purpose):
    """One generator for each purpose, so that its choices do not depend on how threads interleave."""
    return random.Random(f"{SEED} {purpose}")


def print_counts(capsys, title, counts):
    with capsys.disabled():
        print(f"\n{title}, seed {SEED}: " + ", ".join(f"{name}: {n}" for name, n in sorted(counts.items())))
