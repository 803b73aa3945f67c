"""What a person might type next. Many steps fail, and must then fail alike with and without the hooks."""

FILES = ("api/orders.py", "api/users.py", "web/cart.js", "docs/intro.md", "docs/new page.md")
BRANCHES = ("main", "red", "green", "blue")
EDIT = "mkdir -p api web docs; echo {n} >> '{file}'"
COMMIT = EDIT + "; git add '{file}'; git commit -m 'Step {n}'"

STEPS = (
    *[COMMIT] * 6,
    EDIT,
    EDIT + "; git add '{file}'",
    EDIT + "; git add -A; git commit --no-verify -m 'Step {n}'",
    EDIT + "; git commit -am 'Step {n}'",
    EDIT + "; git commit -m 'Step {n}' '{file}'",
    EDIT + "; git commit -a --amend --no-edit",
    "git commit --amend -m 'Reworded {n}'",
    "git commit --allow-empty -m 'Empty {n}'",
    "git rm '{file}'; git commit -m 'Remove {n}'",
    "git mv '{file}' moved{n}; git commit -m 'Move {n}'",
    "git reset --soft {commit}",
    "git reset {commit}",
    "git reset --hard {commit}",
    "git reset --keep {commit}",
    EDIT + "; git stash",
    EDIT + "; git stash -u",
    "git stash pop",
    "git stash pop --index",
    "git stash drop",
    "git stash clear",
    "git branch -f {branch} {commit}",
    "git branch -D {branch}",
    "git branch -M {branch}",
    *["git switch {branch} || git switch -c {branch}"] * 4,
    "git switch -C {branch} {commit}",
    "git switch --detach {commit}",
    "git merge {branch}",
    "git merge --no-ff --autostash {branch}",
    "git merge --squash {branch}; git commit -m 'Squash {n}'",
    "git rebase {branch}",
    "git rebase --apply {branch}",
    "git rebase --autostash --force-rebase {commit}",
    "GIT_SEQUENCE_EDITOR='sed -i.old 2s/^pick/squash/' git rebase -i HEAD~2",
    "git cherry-pick {branch}",
    "git cherry-pick -x ..{branch}",
    "git revert --no-edit {commit}",
    "git revert --edit HEAD",
    "git tag light{n}",
    "git tag -am 'Tag {n}' heavy{n} {commit}",
    "git gc -q",
    "git worktree add ../side{n} -b side{n} {commit}",
    "git worktree add ../side{n} {branch}",
)
WAYS_OUT = ("git {operation} --abort", "git add -A; git {operation} --continue", "git add -A; git commit -m 'Mend {n}'")
# What git keeps in its directory while each operation is paused.
PAUSED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def paused_operation(git_dir):
    return next((operation for name, operation in PAUSED.items() if (git_dir / name).exists()), None)


def next_step(dice, number, operation):
    template = dice.choice(WAYS_OUT if operation and dice.random() < 0.8 else STEPS)
    commit = dice.choice(("HEAD", "HEAD~1", "HEAD~2", *BRANCHES))
    blanks = {"file": dice.choice(FILES), "branch": dice.choice(BRANCHES), "commit": commit}
    return template.format(n=number, operation=operation, **blanks)
