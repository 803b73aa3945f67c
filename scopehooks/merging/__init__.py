"""The conflicts that git cannot see, and the order of merging."""
