"""One module for each git hook, and the installer."""
