"""Whether a commit's message speaks of a file, or of taking something back. It knows English words only."""

import posixpath
import re
from functools import cached_property, lru_cache

_TEST_MATERIAL = re.compile(
    r"(^|[/_.-])(test(s|ing|data)?|specs?|fixtures?|examples?|samples?|demos?|dummy|mocks?|playground)([/_.-]|$)", re.I
)
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|[A-Z]{3,}(?![a-z])|\d{3,}")
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|s|e)$")
_TRAILER = re.compile(r"^[\w-]+-by: .*", re.M | re.I)
_LABELS = re.compile(r"^\S+: |\([^)]*\)")
_SENTENCE_END = re.compile(r"[.;!]\s|\n\s*[\n*-]")
_UNDOES = re.compile(
    r"\b(revert|undo(es|ne|ing)?\b|undid|roll(ed|ing|s)? ?back|back(ed|ing|s)? ?out|restor|reinstat|downgrad|re-?land)"
    r"|\b(re-?add|re-?appl|(bring|put|add|go)\w* back)",
    re.I,
)
_REMOVES = re.compile(
    r"\b(remov|delet|drop(s|ped|ping)?\b|replac|mov(e[ds]?|ing)\b|renam|clean|release|disabl|turn(s|ed)? off"
    r"|port(s|ed|ing)?\b|strip|migrat|rewr[io]t|convert|untrack|retir|archiv|consolidat|supersed)",
    re.I,
)
_SHORT_MESSAGE = 300  # characters. A longer one has room to say "restore" of something else.


def is_test_material(path: str) -> bool:
    return bool(_TEST_MATERIAL.search(path))


@lru_cache(maxsize=1 << 14)
def _root(word: str) -> str:
    return _ENDING.sub("", word.lower())


def _roots(text: str) -> frozenset[str]:
    return frozenset(map(_root, _WORD.findall(text)))


_COMMON = _roots(
    "add fix feat chore docs test spec refactor update use make new the and for with from when that this not into only"
    " src lib main index internal pkg cmd app package support merge pull request branch now also are was can all"
)


def words_in(text: str) -> frozenset[str]:
    """The roots of those that could tell one piece of work from another."""
    return _roots(text) - _COMMON


def holds_word(text: str, root: str) -> bool:
    """Or a longer word with it inside. Far quicker than finding all the words of a file."""
    return root in text or root.title() in text or root.upper() in text


@lru_cache(maxsize=256)
def topic_of(subject: str) -> frozenset[str]:
    """Without labels such as `fix(parser):`, which many commits share."""
    return words_in(_LABELS.sub("", subject))


def squashed(name: str) -> str:
    """The same for `size_lint`, `size-lint` and `SizeLint`."""
    return name.replace("_", "").replace("-", "").lower()


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]


@lru_cache(maxsize=4096)
def name_words(path: str) -> frozenset[str]:
    """Of a file's name, or of its directory's for a name like `index.js`."""
    directory = posixpath.dirname(path)
    return words_in(stem_of(path)) or (name_words(directory) if directory else frozenset())


class Message:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def subject(self) -> str:
        return self.text.lstrip().partition("\n")[0]

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(_TRAILER.sub("", self.text))

    def names(self, path: str) -> bool:
        """By its whole name, or by most of the words in it."""
        own = name_words(path)
        if 2 * len(own & self.words) > len(own):
            return True
        return path.rpartition("/")[2] in self.text or _root(squashed(stem_of(path))) in self.words

    def says_undo(self, about: frozenset[str] = frozenset()) -> bool:
        return self._says(_UNDOES, about)

    def says_remove(self, about: frozenset[str] = frozenset()) -> bool:
        return self._says(_REMOVES, about)

    def _says(self, verb: re.Pattern[str], about: frozenset[str]) -> bool:
        if len(self.text) <= _SHORT_MESSAGE:
            return bool(verb.search(self.text))
        sentences = _SENTENCE_END.split(self.text) if about else ()
        return bool(verb.search(self.subject)) or any(verb.search(s) and about & words_in(s) for s in sentences)
