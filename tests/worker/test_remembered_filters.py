"""A process that serves many calls follows a change of attributes at once."""

import pytest

from scopehooks.git import filters
from scopehooks.git.checkout import locate


@pytest.mark.parametrize("file", [".gitattributes", "web/.gitattributes", ".git/info/attributes"])
@pytest.mark.parametrize(("attribute", "stored"), [("filter=shout", b"$ID: OLD $\n"), ("ident", b"$Id$\n")])
def test_a_new_attribute(plain, file, attribute, stored):
    plain.person("git config filter.shout.clean 'tr a-z A-Z'")
    checkout, content = locate(plain.root, plain.env), b"$Id: old $\n"
    assert filters.cleaned(checkout, "web/cart.js", content, b"") == content
    plain.write(file, f"*.js {attribute}\n")
    assert filters.cleaned(checkout, "web/cart.js", content, b"") == stored
