"""The one judge. A finding, once made, stands."""

from scopehooks.model import effect as effects
from scopehooks.model.effect import Decision, Effect
from scopehooks.model.facts import Facts
from scopehooks.model.finding import Finding, Rule
from scopehooks.model.who import Who
from scopehooks.ownership.ownership import Ownership
from scopehooks.rules import commit, disturb, dropped_commits, gather, paths, stash_entries, write, wrong_place
from scopehooks.rules.case import Case


def judge(who: Who, effect: Effect, ownership: Ownership, facts: Facts) -> Decision:
    case = Case(who, ownership, facts)
    match effect:
        case effects.MakeCommit():
            return commit.judge_commit(case, effect)
        case effects.Gather():
            return gather.judge_gather(case, effect)
        case effects.Write():
            return write.judge_write(case, effect)
        case effects.Disturb():
            return disturb.judge_disturb(case, effect)
        case effects.Landed():
            return Decision(who, paths.judge_paths(case, effect.changes))
        case effects.DropCommits() | effects.Push():
            return Decision(who, dropped_commits.judge_drops(case, effect))
        case effects.TakeStash():
            return Decision(who, stash_entries.judge_entries(case, effect.entries))
        case effects.SwitchBranch():
            return Decision(who, wrong_place.judge_switch(case))
        case effects.Finish():
            return Decision(who, wrong_place.judge_paused(who, facts.paused()))
        case effects.Check():
            has_no_task = who.unknown_task or (effect.with_work and who.is_untraced)
            return Decision(who, wrong_place.judge_worktree(case) or ([Finding(Rule.NO_TASK)] if has_no_task else []))
        case effects.Bypass():
            return Decision(who, [Finding(Rule.BYPASS, detail=effect.how)])
