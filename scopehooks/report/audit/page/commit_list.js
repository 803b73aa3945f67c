// The list of commits, with those that need a look first.

const FIRST_ROWS = 40, MORE_ROWS = 200, FIRST_FINDINGS = 10, FIRST_FILES = 20;

const rowOf = commit => byId(`commit-${commit.commit}`);
const isUnknown = commit => !commit.tasks.length && commit.actor === "unknown";
const checkWords = ({command, passed, merged}) =>
  `Check ${passed === true ? "passed" : "failed"} ${merged ? "after merging" : "on this commit alone"}: ${command}`;

function drawList(selection) {
  const commits = selection.commits.toSorted(byConcern), rows = Math.max(parseInt(view.rows) || 0, FIRST_ROWS);
  const shown = commits.filter((commit, n) => n < rows || isOpen(commit)), left = commits.length - shown.length;
  const flagged = commits.filter(isFlagged).length, flaggedLeft = flagged - shown.filter(isFlagged).length;
  const more = left && linkButton(
    `Show ${left > MORE_ROWS ? `${MORE_ROWS} of ` : ""}${counted(left, "more commit")}`
      + (flaggedLeft ? ` (${number(flaggedLeft)} to look at)` : ""),
    () => {
      change({rows: String(rows + MORE_ROWS)}, {replace: true});
      rowOf(commits[rows]).firstChild.focus();
    });
  fill(byId("commits"), [...shown.map(commit => commitRow(commit, selection)), more]);
  const total = number(audit.commits.length), count = isFiltered() ? `${number(commits.length)} of ${total}` : total;
  fill(byId("count"), [count, commits.length && (flagged ? `, with ${number(flagged)} to look at first` : ", none flagged")]);
  byId("empty").hidden = commits.length > 0;
  fill(byId("empty"), [whyEmpty()]);
}

function whyEmpty() {
  if (!audit.commits.length) return leftOut ? "No commit in this range is flagged." : "This range has no commits.";
  const filters = [
    view.search.trim() && `the search “${view.search.trim()}”`,
    view.verdict.length && `the verdict ${view.verdict.map(stateName).join(" or ")}`,
    view.task && `the task ${view.task}`,
    view.directory && `the directory ${directoryName(view.directory)}`,
    (view.from || view.to) && "this stretch of the timeline",
  ];
  return `No commit matches ${new Intl.ListFormat("en").format(filters.filter(Boolean))}.`;
}

function commitRow(commit, {carriers, isSought}) {
  const reasons = [...commit.findings.filter(isSerious).map(finding => finding.message), ...commit.failed.map(checkWords)];
  const summary = element("summary", {},
    element("span", {className: "states"},
      ...commit.states.map(state => element("b", {className: `${state} state`}, stateName(state)))),
    element("bdi", {className: "subject"}, commit.subject || "(no subject)"),
    element("bdi", {className: "maker"}, isUnknown(commit) ? commit.author : commit.makers.join(", ")),
    element("code", {className: "id"}, commit.commit.slice(0, 10)),
    reasons.length && element("span", {className: `reason ${commit.states[0]} toned`},
      reasons[0], reasons.length > 1 && `, and ${number(reasons.length - 1)} more`),
    carriers.has(commit) && element("small", {className: "reason"}, "This merge only carried the file that you searched for."));
  const row = element("details", {id: `commit-${commit.commit}`}, summary);
  const show = open => {
    if (open && !row.querySelector(".body")) row.append(commitBody(commit, isSought));
    row.open = open;
  };
  summary.onclick = event => {
    event.preventDefault();
    const selected = getSelection();
    if (event.detail && !selected.isCollapsed && summary.contains(selected.anchorNode)) return;  // they are copying
    show(!row.open);
    const others = view.open.filter(id => !commit.commit.startsWith(id));
    remember({open: row.open ? [...others, shortId(commit)] : others});
  };
  show(isOpen(commit));
  return row;
}

function commitBody(commit, isSought) {
  const named = new Set(commit.findings.filter(isSerious).map(finding => finding.path));
  const order = file => [file.level === "violation", file.level, named.has(file.path), isSought(file), file.lane, true].findIndex(Boolean);
  const note = (state, ...words) => element("p", {className: `${state} toned`}, ...words);
  const findingLine = finding => note(isSerious(finding) ? finding.level : "unchecked", `${finding.message} [${finding.rule}]`);
  const fileLine = file => element("div", {className: `file ${file.level ? `${file.level} toned` : ""}`},
    element("code", {}, file.status), element("code", {}, element(isSought(file) ? "mark" : "bdi", {}, file.path)),
    element("small", {}, fileWords(commit, file)));
  return element("div", {className: "body"},
    element("div", {className: "identity"}, element("code", {className: "full-id"}, commit.commit),
      copyButton("Copy id", () => commit.commit),
      copyButton("Copy link", () => addressOf({...FIRST_VIEW, open: [shortId(commit)]}))),
    element("small", {}, element("bdi", {}, commit.author), `, ${when(commit)}, ${counted(commit.files.length, "file")}`),
    ...commit.evidence.map(check => note(check.passed === true ? "clean" : "failed", checkWords(check))),
    element("div", {className: "findings"}, ...cutList(commit.findings, FIRST_FINDINGS, "findings", findingLine)),
    element("div", {className: "files"}, ...cutList(commit.files.toSorted((a, b) => order(a) - order(b)), FIRST_FILES, "files", fileLine)));
}

function fileWords(commit, file) {
  const writers = file.writers ?? (file.lane && commit.lanes.length > 1 ? [file.lane] : []);
  const fileClass = file.class ?? (file.lane ? "" : "carried");
  return [fileClass, writers.length && `by ${writers.join(", ")}`].filter(Boolean).join(", ");
}
