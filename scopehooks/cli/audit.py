import argparse
import gc
import itertools
import sys
from collections.abc import Iterable
from typing import Protocol

from scopehooks.audit.auditor import Auditor
from scopehooks.cli import terminal
from scopehooks.cli.common import Reply
from scopehooks.git import log, objects
from scopehooks.guard.workspace import Workspace
from scopehooks.model import pasted_log
from scopehooks.model.audit import Audited, Verdict
from scopehooks.model.errors import BadInput
from scopehooks.model.notice import Topic
from scopehooks.model.tally import Tally
from scopehooks.report import notices
from scopehooks.report.audit.as_json import JsonFormat
from scopehooks.report.audit.as_text import SummaryFirst, TextFormat
lazy from scopehooks.git.changed_lines import ChangedLines
lazy from scopehooks.report.audit.as_annotations import GithubFormat, SarifFormat
lazy from scopehooks.report.audit.as_html import HtmlFormat

FORMATS = ("text", "json", "sarif", "html", "github")


class Format(Protocol):
    def start(self) -> str: ...
    def commit(self, audited: Audited) -> str: ...
    def end(self, tally: Tally, warnings: list[str]) -> str: ...


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(git_arguments=[])
    parser.usage = "scopehooks audit [options] [GIT-LOG-ARGS | -]"
    parser.epilog = "Ranges, paths and filters are git log's. With -, it reads the output of git log."
    parser.add_argument("--task", action="append", default=[], help="only this task's commits (repeats)")
    parser.add_argument("--flagged", action="store_true", help="only commits that need a look")
    levels = ("violation", "review", "unchecked", "never")
    parser.add_argument("--fail-on", choices=levels, default="violation", help="exit 1 from this verdict upward")
    parser.add_argument("--oneline", action="store_true", help="one line for each commit, and its findings")
    parser.add_argument(
        "--color", "--color=always", dest="colour", action="store_const", const="always", help="colour even in a pipe"
    )
    parser.add_argument(
        "--no-color", "--color=never", dest="colour", action="store_const", const="never", help="never colour"
    )
    parser.add_argument("--color=auto", dest="colour", action="store_const", const="auto", help="colour in a terminal")
    parser.add_argument("--no-pager", action="store_true", help="do not page")
    parser.add_argument("--progress", action="store_true", help="count commits on stderr, even if it is no terminal")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    fail_on = None if args.fail_on == "never" else Verdict[args.fail_on.upper()]
    least = min(fail_on or Verdict.REVIEW, Verdict.REVIEW)
    workspace.publish_manifests()
    _tune_for_bulk()
    auditor = Auditor(workspace)
    batches = auditor.audit(_ids(args, workspace), count_lines=args.format == "text" and not args.oneline)
    first = next(batches, [])  # a bad revision is reported before any output starts
    output = _format(args, workspace, least, auditor.is_new_here(first))
    tally, progress, seen = Tally(), terminal.Progress(args.progress), 0
    with terminal.paged(workspace, args.format == "text" and not args.no_pager) as stream:
        stream.write(output.start().encode())
        for batch in itertools.chain([first], batches):
            chosen = [a for a in batch if not a.credited.keys().isdisjoint(args.task)] if args.task else batch
            for audited in chosen:
                tally.add(audited)
            stream.write("".join([output.commit(a) for a in chosen if not args.flagged or a.verdict >= least]).encode())
            stream.flush()
            progress.update(seen := seen + len(batch))
        progress.finish()
        for name in (name for name in args.task if name not in tally.tasks):
            workspace.tell(Topic.NO_SUCH_TASK, name)
        stream.write(output.end(tally, [notices.words(notice) for notice in workspace.notices]).encode())
    return Reply([], None, int(fail_on is not None and tally.worst >= fail_on))


def _tune_for_bulk() -> None:
    gc.freeze()
    gc.set_threshold(100_000)  # a batch makes many objects and no cycles
    sys.setswitchinterval(0.0005)  # or git waits on a full pipe while commits are judged
    objects.trust_ids()


def _ids(args: argparse.Namespace, workspace: Workspace) -> Iterable[str]:
    if "-" not in args.git_arguments:
        return log.commit_ids(workspace.invocation.cwd, workspace.env, args.git_arguments)
    if len(args.git_arguments) > 1:
        raise BadInput("with -, give ranges and filters to git log instead")
    return pasted_log.commits_in(sys.stdin.buffer, workspace.objects.find_commit)


def _format(args: argparse.Namespace, workspace: Workspace, least: Verdict, is_new_here: bool) -> Format:
    match args.format:
        case "json":
            return JsonFormat()
        case "html":
            return HtmlFormat(workspace.checkout, args.git_arguments, args.task)
        case "sarif":
            return SarifFormat(least, ChangedLines(workspace.checkout, workspace.objects, workspace.head))
        case "github":
            return GithubFormat(least, ChangedLines(workspace.checkout, workspace.objects, workspace.head))
        case _:
            text = TextFormat(terminal.wants_colour(workspace, args.colour), args.oneline, not is_new_here)
            return SummaryFirst(text) if is_new_here and not args.flagged else text
