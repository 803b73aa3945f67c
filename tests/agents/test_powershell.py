"""A PowerShell or cmd line gives the calls that the sh line of the same effect gives."""

import random

import pytest
from agent import Agent

from scopehooks.agents.shell import reader
from scopehooks.agents.shell.files import effect_of
from scopehooks.agents.shell.words import UNKNOWN, native

SAME = r"""
git reset --hard  =>  git reset --hard
GIT.EXE checkout -- ui\a.js; git clean -fd  =>  git checkout -- ui/a.js; git clean -fd
& "C:\Program Files\Git\git.exe" commit -am 'it''s' --author=a"b c" 2>$null  =>  git commit -am "it's" '--author=ab c'
cd ui && git restore . || echo no  =>  cd ui; git restore .
cd missing && git reset --hard  =>  cd missing
Push-Location .\ui; git add .; Pop-Location; git stash drop 'stash@{0}'  =>  (cd ui; git add .); git stash drop 'stash@{0}'
$env:A = 'x'; git add -A; Remove-Item Env:\A; git stash  =>  A=x git add -A; A= git stash
$D = 'ui'; Remove-Item $d\a.js, "$d\b.js" -Force -ea 0  =>  rm -- ui/a.js ui/b.js
ri -Rec -Fo -Path:ui  =>  rm -r -- ui
$a = @{Path = 'ui'; Recurse = $true}; Remove-Item @a  =>  rm -r -- ui
$l = @(); $l += 'a'; $l += 'b'; $l|%{ri $_}  =>  rm -- a; rm -- b
(Get-Item ui).Delete($true)  =>  rm -r -- $PWD/ui
rm -rf ui  =>  rm -rf ui
del ui\*.js -Exclude b.*  =>  rm -- ui/a.js
Remove-Item ui -Recurse -WhatIf  =>  cd .
Remove-Item -LiteralPath (Join-Path ui 'a.js')  =>  rm -- ui/a.js
foreach ($f in @('a', 'b')) { git restore "ui/$f.js" }  =>  git restore ui/a.js; git restore ui/b.js
gci ui -Filter a.* | % { rm $_.FullName }  =>  rm -- $PWD/ui/a.js
'ui/a.js', 'x' | Remove-Item  =>  rm -- ui/a.js x
if (Test-Path x) { git stash } elseif ($y -eq 1) { git clean -f } else { exit 1 }  =>  git stash; git clean -f
try { $out = git stash } catch { throw }; [void](git add .); & { git rm x }  =>  git stash; git add .; git rm x
switch ($x) { a { git stash } default { git add . } }  =>  git stash; git add .
function Wipe($what) { git checkout -- $what }; wipe ui  =>  git checkout -- ui
Set-Content -Val x ui\a.js; 'x' | Add-Content ui/b.js; 'x' | Out-File c -App  =>  >ui/a.js; >>ui/b.js; >>c
"x" > ui\a.js; git log 2>&1 >>b  =>  >ui/a.js; git log; >>b
Move-Item ui\a.js x -Force; copy x -Dest ui; ren ui\b.js c.js  =>  mv -- ui/a.js x; cp -- x ui; mv -nT -- ui/b.js ui/c.js
ni ui\a.js; ni ui\b.js -Force; New-Item -ItemType Directory d  =>  >ui/b.js; mkdir d
gc ui\a.js -Tail 3  =>  cat ui/a.js
[IO.File]::WriteAllText("ui\a.js", 'x')  =>  >ui/a.js
Write-Host 'git reset --hard' <# git stash #> # ; git clean -fd  =>  cd .
iex 'git stash'; pwsh -NoProfile -c { git add . }; bash -c 'git rm x'  =>  git stash; git add .; git rm x
cmd /c "cd ui && del /q a.js & git stash 2>nul"  =>  cd ui; rm -r -- a.js; git stash
& 'C:\py\python.exe' -E -P -m scopehooks commit -m x  =>  scopehooks commit -m x
"""


@pytest.fixture
def root(tmp_path):
    (tmp_path / "ui").mkdir()
    for name in ("a.js", "b.js"):
        (tmp_path / "ui" / name).touch()
    return tmp_path


def read(line, root, dialect):
    return [(c.program, c.words[1:], c.cwd, c.changed) for c in reader.calls(line, root, {}, dialect=dialect)]


@pytest.mark.parametrize("case", SAME.strip().splitlines())
def test_a_line_reads_as_its_twin_in_sh(root, case):
    powershell, sh = case.split("  =>  ")
    assert read(powershell, root, "powershell") == read(sh, root, "sh")


def test_here_strings_are_text_and_lines_continue(root):
    line = '$m = @\'\r\ngit reset --hard\r\n\'@\r\ngit commit `\r\n  -m $m\r\n@"\n"$m"\n"@ |\n git apply'
    commit, apply = reader.calls(line, root, {}, dialect="powershell")
    assert (commit.words, apply.stdin) == (["git", "commit", "-m", "git reset --hard"], '"git reset --hard"')


def test_what_a_filter_picks_is_not_known(root):
    [call] = reader.calls("gci ui | ? { $_.Length -gt 9 } | Remove-Item", root, {}, dialect="powershell")
    assert call.words == ["rm", "--", UNKNOWN]


@pytest.mark.parametrize(
    "line",
    [
        "powershell.exe -ExecutionPolicy Bypass -Command 'git stash'",
        "pwsh -enc ZwBpAHQAIABzAHQAYQBzAGgA",
        "cmd //c git stash",
        "GIT stash",
    ],
)
def test_other_shells_inside_sh(root, line):
    assert read(line, root, "sh") == read("git stash", root, "sh")


def test_drive_paths_count_only_on_windows():
    typed = ["/c/x", "/cygdrive/d/x", "/c", "/cd/x", "c/x"]
    assert [native(path, "win32") for path in typed] == ["C:/x", "D:/x", "C:/", "/cd/x", "c/x"]
    assert [native(path, "darwin") for path in typed] == typed


def test_the_reader_never_raises(root):
    pieces = [*SAME.split(), *"\n\0`'\"(){}[]|&;,$@#<>~\udc80", "@'\n", '@"\n', "$(", "zz_0_", "zz_99_", "--%"]
    chance, found = random.Random(14), 0
    for _ in range(1500):
        line = "".join(
            piece + chance.choice(("", " ", " ")) for piece in chance.choices(pieces, k=chance.randint(1, 12))
        )
        found += len([effect_of(call) for call in reader.calls(line, root, {}, dialect="powershell")])
    assert found


def test_a_line_past_the_limits_is_declined(root):
    with pytest.raises(reader.TooLong):
        reader.calls("(" * 5000, root, {}, dialect="powershell")


def test_a_recursive_listing_finds_their_files(repo):
    Agent(repo, "b").write("docs/deep/notes.md")
    assert Agent(repo, "a").ask("pwsh -c 'gci -Recurse -Filter *.md | Remove-Item'")
    assert not Agent(repo, "a").ask("pwsh -c 'gci -Recurse -Filter *.pyc | Remove-Item'")
