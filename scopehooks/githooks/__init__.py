"""Turns what git tells a hook into an effect."""
