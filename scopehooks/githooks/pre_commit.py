"""Early advice on the staged set."""

from scopehooks.guard import judging
from scopehooks.guard import scene as acting
from scopehooks.guard.judging import Judgement
from scopehooks.guard.refusals import enforce
from scopehooks.guard.workspace import Workspace


def run(workspace: Workspace) -> Judgement:
    scene = acting.act(workspace)
    proposal = judging.staged(workspace, judging.index_in_use(workspace))
    judgement = judging.judge(workspace, scene, proposal)
    enforce(workspace, scene, "commit", judgement, proposal.operation.name)
    return judgement
