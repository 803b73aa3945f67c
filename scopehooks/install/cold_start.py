"""Makes a short-lived process start sooner. The worker never does this: it loads everything up front."""

import gc
import sys


def load_on_demand() -> None:
    """A call that passes uses about half of the modules that it could need."""
    sys.set_lazy_imports("all")
    gc.set_threshold(200_000)  # loading makes many objects, and no garbage
