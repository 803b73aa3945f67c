"""The docs say what the product does. Set UPDATE_DOCS=1 to rewrite the command reference."""

import os
import re

import pytest
from sandbox import PROJECT, blocks

from scopehooks.cli.main import COMMANDS, command_parser
from scopehooks.model import manifest
from scopehooks.model.config import parse_config
from scopehooks.model.declaration import parse_task_file
from scopehooks.model.finding import Rule

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
REFERENCE_HEAD = """# Commands

Exit 0: fine. 1: refused, or findings. 2: bad usage or input. 3: could not check.

With `--format json` a command prints one object. A refusal or error is `{"ok": false, "error", "findings", "next"}`.
"""


@pytest.mark.parametrize("variables", ["", "export CLAUDE_CODE_SESSION_ID=s\n"])
def test_readme_walk_through(plain, variables):
    said = plain.person.at("..").says(variables + blocks("README.md", "sh")[1], 0, "(refused)", "clean")
    assert re.sub(r"\d+ s ago", "1 s ago", said).count(blocks("README.md", "text")[0]) == 1
    assert plain.person.at("../shop").classes() == {"api/routes.py": "expected"}


def test_examples_parse():
    task, config = blocks("docs/declarations.md", "yaml")
    assert parse_task_file("t", task.encode())[0] == "profile-api"
    assert parse_config("c", config.encode()).protected
    assert manifest.decode(blocks("docs/manifests.md", "json")[0].encode()).task == "api"


def test_each_rule_has_an_entry():
    assert set(re.findall(r"^## (.+)", (PROJECT / "docs/rules.md").read_text(), re.M)) == set(Rule)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / target if target else page).read_text(errors="replace")
            assert not anchor or re.search(rf"^#+ {anchor.replace('-', '.')}$", text, re.M | re.I), (page, anchor)


def test_command_reference_is_current():
    sections = [REFERENCE_HEAD]
    for name, job in COMMANDS.items():
        rows = []
        for action in command_parser(name)._actions[1:]:
            value = (
                "|".join(action.choices or ()) or action.metavar or ("" if action.nargs == 0 else action.dest.upper())
            )
            typed = " ".join(filter(None, [", ".join(action.option_strings), value + "..." * (action.nargs == "*")]))
            rows.append(f"- `{typed}`" + (f": {action.help}" if action.help else "") + "\n")
        sections.append(f"## {name}\n\n{job[0].upper()}{job[1:]}.\n\n{''.join(rows[1:] + rows[:1])}")
    page = PROJECT / "docs/commands.md"
    if os.environ.get("UPDATE_DOCS"):
        page.write_text("\n".join(sections))
    assert page.read_text() == "\n".join(sections)


def test_guide_takes_three_agents_from_claim_to_release(plain):
    said = plain.person.at("..").says(
        "\n".join(blocks("docs/tasks.md", "sh")), 0, "PORT=31", "as it stands", "Released task ui"
    )
    assert "schema.json" in said.partition("relies on")[2]
    shop = plain.person.at("../shop")
    assert shop.json("status")["tasks"] == [] and len(shop("git worktree list").splitlines()) == 1
    assert {verdict for verdict, _ in shop.audit("")} == {"clean"}


def test_readme_quotes_the_demo(plain):
    assert blocks("README.md", "text")[1] in plain.person("scopehooks demo")
