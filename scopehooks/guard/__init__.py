"""What hooks and commands share: gather facts from git and the store, and ask the rules."""
