"""The only code that says whose a change is. It does no I/O."""
