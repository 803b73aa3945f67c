"""A task's life beyond its paths: its worktree, resources, checks and handover."""
