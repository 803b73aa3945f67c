"""What each merge in history adds to the branches that it takes in."""

from collections.abc import Sequence

from scopehooks.git import carried, history, log
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model.audit import Logged
from scopehooks.model.operation import Source, Split


def split_all(checkout: Checkout, batch: Sequence[Logged]) -> dict[str, Split | None]:
    """By commit. None where a shallow clone lacks the base. Any thread may call it."""
    if not (merges := [logged for logged in batch if logged.is_merge]):
        return {}
    objects, is_shallow = Objects(checkout), bool(history.shallow_ends(checkout))

    def split(merge: Logged, sources: Sequence[Source]) -> Split:
        return carried.split_files(objects, merge.commit.parent, merge.changes, sources)

    def settled(merge: Logged, parents: list[Source]) -> Split | None:
        """Of several bases, the newest usually explains everything."""
        newest = [source._replace(bases=source.bases[:1]) for source in parents]
        first = split(merge, newest)
        if not (first.authored or first.dropped):
            return first
        sources = [source for source in parents if not carried.is_stash(objects, source.commit)]
        if is_shallow and any(None in source.bases for source in sources):
            return None
        return first if sources == newest else split(merge, sources)

    taken_in = log.sources_of(checkout, [merge.commit for merge in merges])
    return {merge.commit.id: settled(merge, parents) for merge, parents in zip(merges, taken_in, strict=True)}
