"""Reads a shell command, without running it, to see whose files it would touch."""
