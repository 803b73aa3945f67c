"""Git hooks that keep parallel coding agents out of each other's commits."""

__version__ = "0.3.0"
