"""The guard ahead of git: one thin adapter for each harness, onto one event type."""
