"""Keeps the queue for paths and resources up to date, and tells those whom it concerns."""

from scopehooks.guard.leases import directory_test
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.resources import IN_TURN, Busy
from scopehooks.guard.scene import Scene
from scopehooks.model.errors import SELF, Declined
from scopehooks.model.layer import Writer
from scopehooks.model.notice import Topic
from scopehooks.model.waiter import PLACE_KEPT, Waiter
from scopehooks.model.who import Session, Who
from scopehooks.rules import waiting
from scopehooks.rules.case import Case

MAX_NAMED = 8


def new_waiter(scene: Scene, writer: Writer) -> Waiter:
    """It is the last in the queue, even where another clone's clock is ahead."""
    now = scene.workspace.now
    since = max([now, *(one.since + 0.001 for one in (*scene.ledger.waiters, *scene.ownership.waiting_elsewhere))])
    return Waiter(waiting.party(scene.ownership, writer), writer, scene.checkout.id, since, now + PLACE_KEPT)


def refresh(scene: Scene) -> list[Waiter]:
    """Under the store's lock. Returns the whole queue, with those who wait in other clones."""
    ledger, is_directory = scene.ledger, directory_test(scene.workspace)
    kept = []
    for waiter in (one for one in ledger.waiters if one.kept_until > scene.workspace.now):
        for there in scene.wherever([waiter.checkout]):
            there.look_at(waiter.paths)
            waiter.holders = waiting.holders(_case_of(there, waiter), waiter, is_directory)
            kept.append(waiter)
    ledger.waiters = kept
    for waiter in (elsewhere := scene.ownership.waiting_elsewhere):
        waiter.holders = waiting.holders(_case_of(scene, waiter), waiter, is_directory)
    queue = sorted([*kept, *elsewhere], key=lambda one: one.since)
    for waiter in queue:
        waiter.holders = list(dict.fromkeys([*waiter.holders, *waiting.ahead(waiter, queue, is_directory)]))
    return queue


def join(scene: Scene, waiter: Waiter) -> Waiter:
    """Under the store's lock. One that asks again for what it was waiting for keeps its place."""
    ledger, is_directory = scene.ledger, directory_test(scene.workspace)
    for earlier in [one for one in ledger.waiters if one.name == waiter.name and one.kept_until > scene.workspace.now]:
        if set(earlier.wants) & set(waiter.wants) or waiting.are_rivals(earlier, waiter, is_directory):
            waiter.since, waiter.told = earlier.since, earlier.told
            waiter.to_commit = sorted({*waiter.to_commit, *earlier.to_commit})
            ledger.waiters.remove(earlier)
    ledger.waiters = sorted([*ledger.waiters, waiter], key=lambda one: one.since)
    if cycle := waiting.chain(waiter.name, waiter.name, queue := refresh(scene)):
        raise _deadlock(waiter, cycle, queue)
    return waiter


def pass_through(scene: Scene, waiter: Waiter) -> None:
    """For a claim that nobody holds up. It must not go ahead of those who have waited."""
    if (scene.ledger.waiters or scene.ownership.waiting_elsewhere) and waiter.wants:
        queue = refresh(scene)
        own = [one for one in queue if one.name == waiter.name and set(one.wants) & set(waiter.wants)]
        waiter.since = own[0].since if own else waiter.since
        if first := waiting.ahead(waiter, queue, directory_test(scene.workspace)):
            wanted = next(one.wants for one in queue if one.name == first[0])
            hint = f"`claim --wait TIME` takes the next place. One is kept for {PLACE_KEPT / 60:.0f} minutes."
            raise Busy(f"{first[0]} is first in the queue for {_first_few(wanted)}", hint, next_command=IN_TURN)
        scene.ledger.waiters = [one for one in scene.ledger.waiters if one not in own]


def tell(scene: Scene) -> None:
    """Each is told once."""
    if not scene.ledger.waiters:
        return
    with scene.editing() as ledger:
        refresh(scene)
        names = {scene.who.session_name, *(task.name for task in scene.who.tasks)}
        for waiter in ledger.waiters:
            concerned = [name for name in waiter.holders or [waiter.name] if name.partition("/")[0] in names]
            if set(concerned) - set(waiter.told):
                scene.workspace.tell(Topic.AWAITED if waiter.holders else Topic.YOUR_TURN, waiter.name, *waiter.wants)
                waiter.told += concerned


def _first_few(wants: list[str]) -> str:
    """One who waits for a directory waits for each dirty file in it."""
    return " ".join(wants[:MAX_NAMED]) + (f" and {len(wants) - MAX_NAMED} more" if len(wants) > MAX_NAMED else "")


def _case_of(scene: Scene, waiter: Waiter) -> Case:
    writer, ledger = waiter.writer, scene.ledger
    task, record = ledger.tasks.get(writer.task or ""), ledger.sessions.get(writer.session or "")
    session = Session(writer.session, subagent=writer.subagent) if writer.session else None
    return Case(
        Who((task,) if task else (), session, record.name if record else None), scene.ownership, LiveFacts(scene)
    )


def _deadlock(waiter: Waiter, cycle: list[str], queue: list[Waiter]) -> Declined:
    name, rival = waiter.name, next(one for one in queue if one.name == cycle[-2] and waiter.name in one.holders)
    cause = f"{name} would wait for {', which waits for '.join(cycle[1:])} [deadlock]"
    if waiter.to_commit:
        adopt = (word for path in waiter.to_commit for word in ("--adopt", path))
        hint = "Each change builds on the other. Take theirs on, which is flagged for review, and commit both:"
        return Declined(cause, hint, next_command=(SELF, "claim", *filter(None, [waiter.writer.task]), *adopt))
    commit, release = (SELF, "commit", "-m", "<message>"), (SELF, "release", name)
    return Declined(
        cause,
        f"One of you has to give way, and {rival.name} waits for: {_first_few(rival.wants)}",
        "Commit your work there, and release what you have claimed of it. Then wait again.",
        next_command=(*release, "--", *rival.write) if rival.write else release if rival.needs else commit,
    )
