"""The long options of a git command, as git itself lists them."""

from scopehooks.git.checkout import Checkout

_known: dict[str, list[str]] = {}


def of(checkout: Checkout, *command: str) -> list[str]:
    """One that takes a value ends in `=`."""
    if (key := " ".join(command)) not in _known:
        words = checkout.attempt(*command, "--git-completion-helper-all").stdout.decode(errors="replace").split()
        _known[key] = [word for word in words if word.startswith("--") and word != "--"]
    return _known[key]
