"""Staging, overwriting, discarding and stashing all ask one question: whose layers would this harm?"""

from scopehooks.model.effect import Decision, Disturb, How
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.layer import PERSON, Layer, Origin, Writer
from scopehooks.model.session import RESERVATION
from scopehooks.ownership.attribution import writer_of
from scopehooks.ownership.ownership import is_unsure, wrote
from scopehooks.rules.case import Case
from scopehooks.rules.wrong_place import may_finish


def judge_disturb(whole: Case, effect: Disturb) -> Decision:
    is_stash = effect.how == How.STASH
    case, findings, own = whole.as_one() if is_stash else whole, [], []
    for path in effect.paths:
        if found := _harm(case, effect, path):
            why = Why.SEVERAL_TASKS if whole.who.holds(found.owner) else found.why
            findings.append(found._replace(rule=Rule.FOREIGN_STASH, why=why) if is_stash else found)
        elif case.ownership.layers(path):
            own.append(path)
    return Decision(
        whole.who,
        findings,
        own,
        taken=[p for p in own if p in effect.named and not findings and case.ownership.is_in_doubt(case.who, p)],
    )


def judge_being_written(case: Case, path: str) -> Finding | None:
    """Two changes that are made at once cannot be told apart."""
    ownership = case.ownership
    for call, writes in ownership.announced:
        is_reserved = ownership.now < call.started_at + RESERVATION and path in writes
        if is_reserved and not wrote(case.who, Writer(None, call.session, call.subagent)):
            return Finding(
                Rule.FOREIGN, path, case.writer_of(Layer(writer_of(ownership, call, path))), why=Why.BEING_WRITTEN
            )
    return None


def _harm(case: Case, effect: Disturb, path: str) -> Finding | None:
    who, layers = case.who, case.ownership.layers(path)
    if not who.is_person and effect.how != How.STAGE and (racing := judge_being_written(case, path)):
        return racing
    if not layers or (effect.how == How.APPEND and not case.ownership.own(who, path)):
        holder = None if who.is_person else case.ownership.holder(path)
        is_open = not holder or any(task.name == holder.name or case.ownership.shares(task, path) for task in who.tasks)
        return None if is_open or not holder else Finding(Rule.FOREIGN, path, holder.name)
    harmed = [layer for layer in layers if not _may_disturb(case, effect, path, layer)]
    if agent := next((layer for layer in harmed if layer.writer != PERSON and not wrote(who, layer.writer)), None):
        return Finding(Rule.CONCURRENT if len(harmed) < len(layers) else Rule.FOREIGN, path, case.writer_of(agent))
    if not harmed:
        return None
    if is_unsure(who, harmed[0]):
        return Finding(Rule.UNSURE, path)
    return (
        Finding(Rule.FOREIGN, path, owner) if (owner := case.writer_of(harmed[0])) else Finding(Rule.PRE_EXISTING, path)
    )


def _may_disturb(case: Case, effect: Disturb, path: str, layer: Layer) -> bool:
    who = case.who
    if layer.origin == Origin.CARRIED:
        return may_finish(who, case.facts.paused())
    if effect.how == How.APPEND or (who.is_person and case.ownership.is_idle(layer.writer)):
        return True
    if path in effect.adopted and not case.ownership.is_closed_to_people(layer.writer):
        return True
    if effect.how == How.OVERWRITE and layer.writer == PERSON and case.facts.has_seen(path):
        return True
    # Naming a file settles a doubt, but not against the agent that is likelier to have changed it.
    is_likeliest = layer.writer == PERSON or wrote(who, layer.writer) or who.is_person or effect.how == How.STAGE
    is_named = path in effect.named and is_likeliest and not who.is_untraced
    return case.ownership.is_own(who, layer, is_named, kin_apart=effect.how in (How.DISCARD, How.STASH))
