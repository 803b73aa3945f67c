"""Putting the hooks in, chaining other hooks, hook managers, and `doctor`."""
