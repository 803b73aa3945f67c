"""One file for each harness: its variables, payloads, replies and settings."""
