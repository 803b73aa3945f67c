"""The docs say what the product does. Set UPDATE_DOCS=1 to rewrite the command reference and the output shown."""

import os
import re

import pytest
from sandbox import PROJECT, blocks, sealed_environment
from transcript import replayed, steady

from scopehooks.cli.main import COMMANDS, command_parser
from scopehooks.model import manifest
from scopehooks.model.config import parse_config
from scopehooks.model.declaration import parse_task_file
from scopehooks.model.finding import Rule

README = PROJECT / "README.md"
MANUAL = sorted(PROJECT.glob("docs/**/*.md"))
TRANSCRIPTS = [README, *sorted(PROJECT.glob("docs/recipes/*.md")), PROJECT / "docs/team-guide.md"]
REFERENCE_HEAD = """# Commands

Exit 0: fine. 1: refused, or findings. 2: bad usage or input. 3: could not check.

With `--format json` a command prints one object. A refusal or error is `{"ok": false, "error", "findings", "next"}`.
"""


@pytest.mark.parametrize("page", TRANSCRIPTS, ids=lambda page: page.stem)
def test_commands_print_what_the_page_shows(page, tmp_path):
    env, folder = sealed_environment(tmp_path / "home"), tmp_path.resolve() / "try"
    env["PATH"] += os.pathsep + str(PROJECT / "examples")
    folder.mkdir()
    shown = page.read_text()
    printed = replayed(shown, folder, env)
    if os.environ.get("UPDATE_DOCS") and steady(printed) != steady(shown):
        page.write_text(shown := printed)
    assert steady(printed) == steady(shown)


def test_examples_parse():
    task, config = blocks("docs/declarations.md", "yaml")
    assert parse_task_file("t", task.encode())[0] == "profile-api"
    assert parse_config("c", config.encode()).protected
    assert manifest.decode(blocks("docs/manifests.md", "json")[0].encode()).task == "api"


def test_each_rule_has_an_entry():
    assert set(re.findall(r"^## (.+)", (PROJECT / "docs/rules.md").read_text(), re.M)) == set(Rule)


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in (README, PROJECT / "CHANGELOG.md", PROJECT / "tests/clients/README.md", *MANUAL):
        for path, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.*?]\((.*?)\)", README.read_text(), re.M))
    assert listed == {page.relative_to(PROJECT).as_posix() for page in MANUAL}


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
