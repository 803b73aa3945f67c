"""Who is live, and whose each dirty file is."""

from collections import Counter
from collections.abc import Sequence

from scopehooks.git import diff
from scopehooks.git.worktree import DirtyFile
from scopehooks.guard import actions, disk, queue, team
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.layer import PERSON, PERSON_NAME, Layer, Origin
from scopehooks.model.overview import CheckoutView, FileView, Overview, SessionView, TeamView, WriterView
from scopehooks.ownership import text, weave
from scopehooks.rules.team import lost_to, unshared
from scopehooks.tasks.gathering import tree_of_work
from scopehooks.tasks.prune import leftovers

CARRIED = "carried"  # by a paused merge or pick, and so nobody's here
MAX_COUNTED = 200  # files whose lines are counted


def overview(workspace: Workspace) -> Overview:
    scene = actions.observe(workspace)
    in_use = {
        *(key for task in scene.ledger.tasks.values() for key in task.checkouts),
        *workspace.store.files.checkouts(),
    }
    views, held = [], Counter[str | None]()
    for there in [scene, *scene.wherever(in_use - {scene.checkout.id})]:
        there.look()
        files = [_view(there, file, n < MAX_COUNTED) for n, file in enumerate(sorted(there.status.values()))]
        views.append(CheckoutView(there.checkout.id, str(there.checkout.root), files))
        held.update(
            s for path in there.status for s in {layer.writer.session for layer in there.ownership.layers(path)}
        )
    with scene.editing() as ledger:
        waiters = queue.refresh(scene)
    team.keep_in_touch(scene, needs_news=True)
    unused = {name: file.path for name, file in workspace.plans.task_files.items() if name not in ledger.tasks}
    sessions = ledger.sessions.open_or(held)
    seen = [
        SessionView(
            one.name,
            one.harness,
            one.active_at,
            is_present,
            one.is_idle,
            held[key],
            [n for n, t in ledger.tasks.items() if t.session == key],
        )
        for key, one in sessions.items()
        if (is_present := one.is_present(workspace.now)) or held[key]
    ]
    tasks, over = list(ledger.tasks.values()), leftovers(workspace, ledger)
    return Overview(scene.who, tasks, seen, unused, views, over, waiters, _team(scene))


def _team(scene: Scene) -> TeamView | None:
    remote, known = scene.ownership.config.team, scene.ledger.team
    lost = {name: winners for name, task in scene.ledger.tasks.items() if (winners := lost_to(task))}
    return TeamView(remote, known, unshared(scene.ledger.tasks, known.own()), lost) if remote else None


def own_diff(workspace: Workspace) -> str:
    """What `scopehooks commit` would commit."""
    checkout, tree = workspace.checkout, tree_of_work(actions.observe(workspace), "status")[1]
    base = workspace.head or checkout.git("mktree").strip()
    return checkout.git("diff-tree", "-p", "-M", "--no-color", base, tree)


def _view(scene: Scene, file: DirtyFile, is_counted: bool) -> FileView:
    ownership, path = scene.ownership, file.path
    layers, holder = ownership.layers(path), ownership.holder(path)
    predates = (
        holder.name
        if holder and layers and layers[0].writer == PERSON and holder.is_at_work(scene.checkout.id)
        else None
    )
    sharers = ownership.sharers(path)
    return FileView(
        path, file.code, ownership.owner(path), predates, sharers, _writers(scene, path, layers, is_counted)
    )


def _writers(scene: Scene, path: str, layers: Sequence[Layer], is_counted: bool) -> list[WriterView]:
    groups: dict[tuple[str, str | None, tuple[str, ...]], set[int]] = {}
    for position, layer in enumerate(layers):
        name = scene.ownership.name_of(layer.writer) or (CARRIED if layer.origin == Origin.CARRIED else PERSON_NAME)
        asked = tuple(filter(None, map(scene.ownership.name_of, layer.unsure_for)))
        groups.setdefault((name, layer.writer.subagent, asked), set()).add(position)
    work = scene.files.get(path)
    if work and work.lines:
        return [WriterView(*key, *weave.size(work.lines, positions)) for key, positions in groups.items()]
    return [WriterView(*key, *(_size(scene, path) if is_counted else (None, None))) for key in groups]


def _size(scene: Scene, path: str) -> tuple[int | None, int | None]:
    """Without git's filters, which would cost a process for each file."""
    objects, found = scene.workspace.objects, disk.read_file(scene.checkout.root / path)
    versions = objects.content(objects.entry(scene.checkout.resolve("HEAD"), path)), found[1] if found else b""
    if not all(map(text.is_text, versions)):
        return None, None
    hunks = diff.hunks(*([line + b"\n" for line in content.splitlines()] for content in versions))
    return sum(hunk.new_end - hunk.new_start for hunk in hunks), sum(hunk.end - hunk.start for hunk in hunks)
