"""The audit page, used in real browsers as a reviewer would."""

import json
import re
from urllib.parse import quote

import browsers
import busy_history
import pytest
from sandbox import NO_HOOKS, Repo

SUBJECTS = "#commits .subject"
NASTY_PATH = "web/<img src=x onerror=alert(1)>\n.js"
NASTY_SUBJECT = "</script><script>alert(1)</script> \u202e @DATA@ @ABOUT@"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    if not getattr(browsers, request.param.upper()):
        pytest.skip(f"needs {request.param} on PATH")
    with getattr(browsers, request.param)(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def tab(browser):
    browser.resize(1280, 720)
    yield browser
    trouble, browser.trouble[:] = list(browser.trouble), []
    assert trouble == []
    # Firefox's own style sheet loads a font from a data: address.
    assert [address for address in browser.requests if not address.startswith(("file:", "data:font/"))] == []


def page_of(repo, arguments="", name="audit"):
    repo.person(f"scopehooks audit --fail-on never --format html {arguments} > ../{name}.html")
    return (repo.scratch / f"{name}.html").as_uri()


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("busy"))
    busy_history.build(repo, 150)
    return page_of(repo, "main~154..main")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A merge, a squash of two tasks, and a commit whose text is trying to be code."""
    repo = Repo(tmp_path_factory.mktemp("mixed"))
    for task in ("api", "web"):
        repo.settle(f".scopehooks/tasks/{task}.yaml", f"writeSet: [{task}/]\n")
    repo.person("""
        git switch -qc side; echo x >> web/theme.css; git commit -qam Theme -m 'Scope-Task: web'; git switch -q main
        echo x | tee -a api/users.py web/cart.js; git commit -qam Squash -m 'Scope-Task: api' -m 'Scope-Task: web'
        git merge -q side -m Merge -m 'Scope-Task: api'
    """)
    repo.write(NASTY_PATH, "x\n")
    repo.write("../message", f"{NASTY_SUBJECT}\n\nScope-Task: api\n")
    repo.person(f"git add .; {NO_HOOKS} commit -qF ../message")
    repo.page = page_of(repo)
    return repo


def seen(tab):
    """The controls, and the list."""
    pressed = tab.each("#states [aria-pressed=true]", "node.value")
    return pressed, tab.each("#task, #search", "node.value"), tab.texts(SUBJECTS), tab.texts("[open] .subject")


def search(tab, page, text):
    tab.visit(f"{page}#search={quote(text)}")
    return tab.texts(SUBJECTS)


def test_the_view_survives_reload_copy_and_back(tab, busy):
    tab.visit(busy)
    views = [seen(tab)]
    for step in ("#states .violation", "#search", "#commits summary"):
        tab.click(step)
        if step == "#search":
            tab.type("zebra")
        views.append(seen(tab))
    assert views[-1] == (["violation"], ["", "zebra"], ["Regenerate the models"], ["Regenerate the models"])
    address = tab.run("location.href")
    tab.reload()
    assert seen(tab) == views.pop()
    last = seen(tab)
    while views:
        tab.back()
        assert seen(tab) == views.pop()
    tab.visit(address)
    assert seen(tab) == last


def test_a_link_opens_a_commit_far_down_the_list_and_its_id_can_be_copied(tab, busy):
    tab.visit(busy)
    oldest = tab.run("JSON.parse(document.getElementById('audit').textContent).commits.at(-1).commit")
    tab.visit(f"{busy}#open={oldest[:8]}")
    assert tab.texts(".full-id") == [oldest]
    assert 0 < tab.each(".full-id", "node.getBoundingClientRect().y")[0] < 720
    tab.run("void (navigator.clipboard.writeText = async text => (window.copied ??= []).push(text))")
    tab.click(".copy")
    tab.click(".copy + .copy")
    assert tab.run("copied") == [oldest, f"{busy}#open={oldest[:12]}"]


def test_an_address_from_another_audit_says_what_is_missing(tab, busy):
    tab.visit(f"{busy}#task=gone&open=abcdef&verdict=nonsense&rows=x&%")
    assert tab.texts("#empty") == ["No commit matches the task gone."] and "abcdef" in tab.texts("#narrowed")[0]
    tab.click("#clear")
    assert len(tab.texts(SUBJECTS)) == 40


def test_what_is_cut_is_counted_and_opens(tab, busy):
    tab.visit(f"{busy}#verdict=violation")
    for row in (1, 2):
        tab.click(f"#commits details:nth-child({row}) summary")
    assert {"Show 340 more findings", "Show 330 more files", "Show 331 more files"} == set(tab.texts("#commits .more"))
    assert "web/search/zebra.js" in tab.texts(".file:first-child bdi")
    for _ in range(3):
        tab.click("#commits .more")
    assert (len(tab.texts(".file")), len(tab.texts(".findings p"))) == (701, 351)

    tab.visit(f"{busy}#task={busy_history.BUSY}")
    assert re.fullmatch(r"api/orders/ \d+ files", tab.texts(".pattern")[0])
    tab.click("#scopes .more")
    assert len(tab.texts(".pattern")) == 30

    tab.visit(busy)
    assert len(tab.texts("#map .violation")) == 51 and tab.texts("#map thead th")[0] == "web/search/"
    assert tab.texts("#map-cuts button") == ["Show 29 more directories, none with crossings"]
    tab.click("#map-cuts button")
    tab.click("#commits > button")
    assert (len(tab.texts("#map thead th")), len(tab.texts(SUBJECTS))) == (80, 154)


def test_a_failed_check_does_not_look_clean(tab, busy):
    tab.visit(busy)
    assert tab.texts("#states button") == ["2 violation", "0 review", "1 check failed", "0 unchecked", "151 clean"]
    assert tab.texts("#commits .states")[:4] == ["violation", "violation", "check failed", "clean"]
    tab.click(".dot.failed")
    assert tab.texts("[open] .subject") == ["Round the totals"]
    assert tab.texts(".body .failed") == ["Check failed on this commit alone: pytest"]


def test_search_forgives_how_a_path_was_typed(tab, busy):
    for typed in (" ./API/billing/totals ", '"api\\billing\\Totals Cafe\u0301.py"', "/api/billing  round"):
        assert search(tab, busy, typed) == ["Round the totals"], typed
    assert search(tab, busy, "nothing here ") == []
    assert tab.each("#empty", "node.innerText") == ["No commit matches the search “nothing here”."]


def test_thirty_tasks_leave_the_list_in_reach_and_the_map_labelled(tab, busy):
    tab.visit(busy)
    assert max(tab.each("summary .reason", "node.getBoundingClientRect().bottom")) < 720
    for key in ("Tab", "Enter", "Tab", "Tab", "Enter"):
        tab.press(key)
    assert tab.texts("[open] .states") == ["violation"]
    assert tab.each("#timeline button, #map button", "node.tabIndex").count(0) == 2
    tab.run("document.querySelector('#map button').focus()")
    for key in ("ArrowDown", "Enter"):
        tab.press(key)
    assert tab.texts(SUBJECTS) == ["Reformat everything"]

    tab.visit(busy)
    tab.run("(node => { node.scrollIntoView(); node.scrollTo(9999, 9999); })(document.querySelector('.scroll'))")
    on_top = "(r => node.contains(document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2)))(node.getBoundingClientRect())"
    assert tab.each("#map thead th:last-child, #map tbody tr:last-child th", on_top) == [True, True]


def test_a_crowded_mark_narrows_the_list_to_its_commits(tab, busy):
    tab.visit(busy)
    crowd = ".dot[title$='and 1 more commit']"
    task = tab.each(crowd, "node.title")[0].partition(",")[0]
    tab.click(crowd)
    assert tab.texts(".maker") == [task, task]


def test_a_narrow_window_does_not_scroll_sideways(tab, busy):
    tab.resize(380, 700)
    tab.visit(busy)
    assert tab.each("summary .reason", "node.getBoundingClientRect().bottom")[0] < 700
    tab.click("#commits summary")
    tab.click("#legend summary")
    assert tab.run("document.documentElement.scrollWidth") <= 380


def test_merges_and_squashes_credit_the_task_that_wrote_each_file(tab, mixed):
    assert search(tab, mixed.page, "squash") == ["Squash"]
    assert tab.each("#map button", "node.title") == ["api touched 1 file in api/", "web touched 1 file in web/"]
    tab.visit(f"{mixed.page}#search=theme.css&verdict=clean")
    assert tab.texts(SUBJECTS) == ["Merge", "Theme"] and "only carried" in tab.texts(".reason")[0]
    assert tab.texts("#map tbody th") == ["web"]
    tab.visit(f"{mixed.page}#search=theme.css&task=api")
    assert tab.texts(SUBJECTS) == []


def test_a_sign_in_a_history_with_no_tasks_is_shown_for_review(tab, plain):
    plain.person("echo x | tee -a run.log README.md; git add -f .; git commit -qm 'Update the README'")
    tab.visit(page_of(plain))
    tab.click("#commits summary")
    assert tab.texts("[open] :is(.states, .maker), .file.review bdi, #map .review") == [
        "review",
        "Test",
        "run.log",
        "!1",
    ]


def test_text_stays_text(tab, mixed):
    tab.visit(mixed.page)
    tab.click("#commits summary")
    assert tab.texts("[open] .subject") == [NASTY_SUBJECT.replace("\u202e", "\\u202e")]
    assert tab.texts(".file bdi") == [NASTY_PATH.replace("\n", "\\u000a")]
    assert search(tab, mixed.page, "<img src=y>") == tab.texts("img") == []


def test_the_page_names_what_it_holds(tab, mixed):
    tab.visit(page_of(mixed, "--flagged", "flagged"))
    assert tab.texts("h1") == ["the shop main"] and "--flagged left out 6 more" in tab.texts("#extent")[0]
    tab.visit(page_of(mixed, "main..main -- '</script>@DATA@'", "empty"))
    assert tab.texts("h1, #empty") == ["the shop main..main -- </script>@DATA@", "This range has no commits."]


def test_a_worktree_gives_the_repositorys_name(plain):
    page = plain.person("git worktree add -q ../other; cd ../other; scopehooks audit -n 1 --format html")
    assert json.dumps({"repository": "the shop", "range": "other -n 1"}) in page


# For each piece of text: its colour, and the backgrounds under it from the top down.
COLOURS = """[...document.querySelectorAll("body *")]
  .filter(node => node.checkVisibility() && [...node.childNodes].some(child => child.nodeValue?.trim()))
  .map(node => {
    const colours = [getComputedStyle(node).color];
    for (let under = node; under; under = under.parentElement) colours.push(getComputedStyle(under).backgroundColor);
    return colours;
  })"""


def luminance(layers):
    seen = (255, 255, 255)
    for layer in reversed(layers):
        *colour, alpha = [*map(float, re.findall(r"[\d.]+", layer)), 1][:4]
        seen = [alpha * top + (1 - alpha) * under for top, under in zip(colour, seen, strict=True)]
    linear = [c / 255 / 12.92 if c / 255 <= 0.04045 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in seen]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_of_wcag_aa(tab, busy, scheme):
    tab.page.emulate_media(color_scheme=scheme)
    found = set()
    for view in ("all=directories", "verdict=violation,review,failed,unchecked,clean&search=api"):
        tab.visit(f"{busy}#{view}")
        tab.run("document.querySelectorAll('summary').forEach(node => node.click())")
        found.update(map(tuple, tab.run(COLOURS)))
    assert len(found) > 20
    for colours in found:
        darker, lighter = sorted((luminance(colours), luminance(colours[1:])))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, colours
