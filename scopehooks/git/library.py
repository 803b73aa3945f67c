"""pygit2, loaded without the system's certificates. Reading them is a third of its start, and only git fetches."""

import os

__all__ = ["FileMode", "pygit2"]

_NO_CERTIFICATES = {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": os.path.dirname(__file__)}
_before = {name: os.environ[name] for name in _NO_CERTIFICATES if name in os.environ}
os.environ.update(_NO_CERTIFICATES)
try:  # where no import is lazy
    import pygit2
    from pygit2.enums import FileMode
finally:
    for _name in _NO_CERTIFICATES:
        del os.environ[_name]
    os.environ.update(_before)
