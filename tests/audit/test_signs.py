"""The signs of a sweep in history that never had the hooks, and how such history is shown."""

import os
import random
import subprocess

import pytest

from scopehooks.git.checkout import locate
from scopehooks.git.ignore_files import IgnoreFiles
from scopehooks.git.objects import Objects
from scopehooks.report.audit.as_text import MAX_HELD

PRELUDE = """
    lines() { for n in $(seq $1); do echo "$2_$n = compute($n, '$2')"; done; }
    save() { git add -A; git commit -qm "$1"; }
    later() { export GIT_AUTHOR_DATE="$(($(git log -1 --format=%at) + 60 * $1)) +0000"; }
    lines 40 total > web/cart.js; echo '*.log' > .gitignore; save Start; later 20000
"""
# It edits three lines of one file, and adds another.
PEER = """
    cp web/cart.js ../stale; { lines 3 discount; tail -n +4 ../stale; } > web/cart.js; lines 30 voucher > web/voucher.js
    save 'Give discounts'; later 30; echo mine >> api/users.py
"""
STALE_LINES = "cp ../stale web/cart.js; echo 'mine = 1' >> web/cart.js"
PEERS_FILES = "mkdir tools; lines 30 entry > tools/log_audit.py; lines 30 job > tools/schedule.sh"


def signs_after(repo, script):
    repo.person(PRELUDE + script)
    [commit] = repo.person.json("audit -1")["commits"]
    found = [finding for finding in commit["findings"] if finding["rule"] != "no-manifest"]
    assert commit["verdict"] == ("review" if found else "unchecked")
    return {finding["path"]: finding["message"] for finding in found}


def check(found, expected):
    assert found.keys() == expected.keys()
    assert all(words in found[path] for path, words in expected.items()), found


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"{STALE_LINES}; save 'List users'", {"web/cart.js": "most of the edit made by"}),
        ("cp ../stale web/cart.js; save 'List users'", {"web/cart.js": "to how it was before"}),
        ("rm web/voucher.js; save 'List users'", {"web/voucher.js": '"Give discounts"'}),
        (
            f'{STALE_LINES}; save "List users\n\n$(lines 20 step)\n\nRestore the timeout."',
            {"web/cart.js": "most of the edit"},
        ),
        (f"{STALE_LINES}; save 'List users, and revert the last change'", {}),
        (f"{STALE_LINES}; save 'Give discounts by user'", {}),
        (f"{STALE_LINES}; later 600; save 'List users'", {}),
        (f"{STALE_LINES}; lines 3 discount >> api/users.py; save 'List users'", {}),
        ("{ lines 3 rebate; tail -n +4 ../stale; } > web/cart.js; save 'List users'", {}),
        ("rm web/voucher.js; save 'List users, with no vouchers'", {}),
        ("git checkout api; rm web/voucher.js; echo more >> web/cart.js; save 'Round totals'", {}),
        (
            f"git checkout api; rm web/voucher.js; {STALE_LINES}; save 'Round totals'",
            {"web/voucher.js": "is deleted", "web/cart.js": "most of the edit"},
        ),
        ("rm web/voucher.js; save 'Remove unused files'", {}),
        ("rm web/voucher.js; save 'Port the health probe to Rust'", {"web/voucher.js": "is deleted"}),
        ("rm web/voucher.js; later 600; save 'List users'", {}),
        ("git mv web/voucher.js api/coupon.js; echo more >> api/coupon.js; save 'List users'", {}),
        ("rm web/voucher.js; lines 30 other > api/Voucher.go; save 'List users'", {}),
    ],
)
def test_taking_back_part_of_a_recent_commit(plain, script, expected):
    check(signs_after(plain, PEER + script), expected)


@pytest.mark.parametrize(
    ("line", "minutes", "is_flagged"),
    [("* Users", 2, True), ("* Users", 30, False), ("* Design notes: see docs/", 2, False)],
)
def test_one_line_counts_only_if_it_is_lost_within_minutes(plain, line, minutes, is_flagged):
    script = f"""echo '* Design note: see docs' >> README.md; save 'Link a note'; later {minutes}
        git checkout HEAD~ README.md; echo '{line}' | tee -a README.md api/users.py; save 'List users'"""
    assert list(signs_after(plain, script)) == ["README.md"] * is_flagged


def test_a_deleted_file_that_returns(plain):
    script = """git rm -q web/cart.js; echo x >> README.md; save 'Sell by phone'
        git checkout HEAD~ web; echo x >> api/users.py; save 'List users'"""
    check(signs_after(plain, script), {"web/cart.js": "to how it was before"})


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo x > run.log; git add -f run.log", {"run.log": 'ignores it by "*.log"'}),
        ("echo out/ > api/.gitignore; mkdir api/out; echo x > api/out/a; git add -f api", {"api/out/a": '"out/"'}),
        ("echo x > api/users.py.orig", {"api/users.py.orig": "scratch"}),
        ("head -c 2000000 /dev/zero > call.wav", {"call.wav": "2 MB"}),
        ("head -c 2000000 /dev/zero > docs/tour.png", {}),
        ("mkdir tests; echo x > tests/run.log; git add -f tests", {}),
        ("echo x > run.log; git add -f run.log; subject='Keep run.log'", {}),
        ("git mv README.md run.log", {}),
        ("echo notes.txt > .git/info/exclude; echo x > notes.txt; git add -f notes.txt", {}),
    ],
)
def test_files_that_are_seldom_meant(plain, script, expected):
    script = f'subject="List users"; echo x >> api/users.py; {script}; save "$subject"'
    check(signs_after(plain, script), expected)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo x > api/tax.py", {"api/tax.py": "not documentation"}),
        ("lines 30 rate >> api/users.py", {"api/users.py": "not documentation"}),
        ("rm web/cart.js", {"web/cart.js": "not documentation"}),
        ("lines 30 '# rate' >> api/users.py", {}),
        ("echo x > docs/conf.py", {}),
        ("echo x > api/install.py", {}),
    ],
)
def test_code_in_a_commit_of_documentation(plain, script, expected):
    check(signs_after(plain, f"echo x >> README.md; {script}; save 'docs: say how to install'"), expected)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (PEERS_FILES, dict.fromkeys(("tools/log_audit.py", "tools/schedule.sh"), "is new, and neither")),
        (f"{PEERS_FILES}; echo 'import log_audit, schedule' >> api/users.py", {}),
        (f"{PEERS_FILES}; echo 'inactive users, by country' | tee -a tools/*", {}),
        ("lines 30 entry > api/helper.py", {}),
        ("mkdir tests; lines 30 a > tests/first.py; lines 30 b > tests/second.py", {}),
    ],
)
def test_new_files_that_have_no_part_in_the_commit(plain, script, expected):
    script = f"echo x >> api/users.py; {script}; save 'List inactive users by country'"
    check(signs_after(plain, script), expected)


def test_deleted_files_that_have_no_part_in_the_commit(plain):
    script = f"""{PEERS_FILES}; save Tools; later 20000
        rm -r tools; echo x >> api/users.py; save 'List inactive users by country'"""
    check(signs_after(plain, script), dict.fromkeys(("tools/log_audit.py", "tools/schedule.sh"), "is deleted"))


def test_a_commit_is_judged_alike_alone_and_in_its_history(plain):
    found = signs_after(plain, f"{PEER}{STALE_LINES}; save 'List users'")
    plain.person("echo voucher.js > .gitignore; git commit -qam later")
    together = plain.person.json("audit --flagged")["commits"]
    assert [[f["message"] for f in commit["findings"] if f["path"]] for commit in together] == [[*found.values()]]


def test_ignore_files_are_read_as_git_reads_them(plain):
    rng, names = random.Random(3), ["a", "b", "c.log", "d e"]
    parts = [*names, "*", "**", "*.log", "[ab]", "?"]
    paths = sorted({"/".join([*rng.choices("ab", k=rng.randint(0, 2)), rng.choice(names[2:])]) for _ in range(60)})

    def pattern():
        body = "/".join(rng.choices(parts, k=rng.randint(1, 3)))
        return rng.choice(["", "", "!", "/", "!/", "#"]) + body + rng.choice(["", "", "/", "  ", "\r"])

    env = {"PATH": os.environ["PATH"], "HOME": str(plain.root), "GIT_CONFIG_NOSYSTEM": "1"}
    objects = Objects(checkout := locate(plain.root, env))
    for _ in range(80):
        for file in (".gitignore", "a/.gitignore"):
            plain.write(file, "".join(f"{pattern()}\n" for _ in range(4)))
        checkout.git("add", "-f", ".gitignore", "a/.gitignore")
        tree, query = checkout.git("write-tree").strip(), ["git", "check-ignore", "--stdin"]
        by_git = subprocess.run(query, cwd=plain.root, env=env, input="\n".join(paths), text=True, capture_output=True)
        ours = [path for path in paths if IgnoreFiles(objects, tree).pattern_for(path)]
        assert ours == by_git.stdout.splitlines(), checkout.git("grep", "", tree, "--", ".gitignore", "a/.gitignore")


def test_a_repository_that_never_used_us_leads_with_what_needs_a_look(plain):
    plain.person(f"{PRELUDE}{PEER}{STALE_LINES}; save 'List users'; git remote add origin ../nowhere")
    plain.person.commit("docs/intro.md")
    done = plain.person.run("scopehooks audit")
    lead, _, log = done.stdout.partition("\ncommit ")
    assert "1 review" in lead and "Look at these first" in lead and "web/cart.js loses" in lead
    assert "Give discounts" in log and "Look at these first" not in log
    assert (done.returncode, done.stderr) == (0, "") and "anifest" not in done.stdout
    plain.person.says("scopehooks audit -1", 0, "None was found")


def test_a_clone_with_our_settings_and_no_manifests_is_told_to_fetch_them(plain):
    plain.settle(".scopehooks/config.yaml", "protected: [docs/]\n")
    plain.person.says("git remote add origin ../nowhere; scopehooks audit", 0, "scopehooks sync", "No manifest")


def test_a_long_history_starts_with_the_summary_of_its_first_part(plain):
    commit = "commit refs/heads/long\ncommitter T <t@example.com> {} +0000\ndata 1\nx\n"
    plain.person.run("git fast-import --quiet", "".join(map(commit.format, range(MAX_HELD + 2))))
    lines = plain.person.run("scopehooks audit --oneline long").stdout.splitlines()
    assert lines[0].startswith(f"The first {MAX_HELD:,} commits") and lines[-2].startswith(f"{MAX_HELD + 2:,} commits")
    assert sum("[unchecked]" in line for line in lines) == MAX_HELD + 2
