"""Files that are protected by default because they hold secrets."""

import re
from collections.abc import Callable

_WORTH_A_LOOK = re.compile(r"\.env|\.p[18efp]|key|[rd]sa|ed25519|id_")  # one quick test for most names
_ENV_FILE = re.compile(r"\.env([.-].*)?|.+\.env")
_TEMPLATE = re.compile(r"(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema)($|[._-])")
_CODE = re.compile(r"\.([cm]?[jt]sx?|py|md|rst)$")
_KEY_FILE = re.compile(r"id_(rsa|dsa|ecdsa|ed25519)(_sk)?|.+\.(p12|pfx|ppk)")
_MAY_BE_KEY = re.compile(r".+\.(pem|key|p8)|[^.]*(key|rsa|dsa|ed25519|id_)[^.]*")
_PRIVATE_ARMOUR = re.compile(rb"^-----BEGIN [A-Z0-9 ]*PRIVATE KEY", re.M)
_PUBLIC_OR_BINARY = re.compile(rb"-----BEGIN |\0")


def is_secret(path: str, content: Callable[[], bytes]) -> bool:
    """`content` is called only where the name leaves doubt: `cert.pem` is often public."""
    name = path.rpartition("/")[2].lower()
    if not _WORTH_A_LOOK.search(name):
        return False
    if _ENV_FILE.fullmatch(name):
        return not (_TEMPLATE.search(name) or _CODE.search(name))
    if _KEY_FILE.fullmatch(name):
        return True
    if not _MAY_BE_KEY.fullmatch(name):
        return False
    data = content()
    return bool(_PRIVATE_ARMOUR.search(data) or ("." in name and data and not _PUBLIC_OR_BINARY.search(data)))


def starts_with_private_key(content: bytes) -> bool:
    return bool(_PRIVATE_ARMOUR.match(content))
