// The heading and the controls, and what happens when the view changes.

const leftOut = STATES.reduce((sum, state) => sum + (audit.summary[state] ?? 0), 0) - audit.commits.length;
const laneNames = [...new Set(audit.commits.flatMap(commit => commit.lanes))].sort(byName);
let isTyping = false;  // one search is one step for Back, however many keys it took

function change(changes, how) {
  remember(changes, how);
  draw();
}

function setFilters(filters, how) {
  change({...filters, rows: "", open: []}, how);
}

// A chart may be far below the list that it has just narrowed.
function narrow(filters) {
  setFilters(filters);
  jumpTo(byId("list"));
}

function jumpTo(section) {
  section.focus({preventScroll: true});
  const {top} = section.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) section.scrollIntoView();
}

function reveal(commit) {
  const row = commit && rowOf(commit);
  row?.firstChild.focus({preventScroll: true});
  row?.scrollIntoView({block: "nearest"});
}

function draw() {
  drawControls();
  const selection = select();
  drawList(selection);
  drawOverview(selection);
}

function drawControls() {
  const names = !view.task || laneNames.includes(view.task) ? laneNames : [...laneNames, view.task];
  fill(byId("task"), ["", ...names].map(name => element("option", {value: name}, name || "All tasks")));
  byId("task").value = view.task;
  if (byId("search").value !== view.search) byId("search").value = view.search;
  for (const button of byId("states").children) button.ariaPressed = view.verdict.includes(button.value);
  byId("clear").hidden = !isFiltered();
  const chip = (label, cleared) =>
    element("button", {title: "Remove this filter", onclick: () => narrow(cleared)}, `${label} ×`);
  const strangers = view.open.filter(id => !commitNamed(id));
  fill(byId("narrowed"), [
    view.directory && chip(`In ${directoryName(view.directory)}`, {directory: ""}),
    (view.from || view.to) && chip(`From ${view.from || "the start"} to ${view.to || "the end"}`, {from: "", to: ""}),
    strangers.length && element("p", {}, `The address names ${strangers.join(", ")}, which this audit does not hold.`),
  ]);
}

function drawHeading() {
  document.title = visible(`${about.repository} ${about.range}: scopehooks audit`);
  fill(byId("repository"), [about.repository]);
  fill(byId("range"), [about.range]);
  const [first, last] = [oldestFirst[0], oldestFirst.at(-1)];
  const end = commit => `${commit.commit.slice(0, 10)} (${when(commit)})`;
  fill(byId("extent"), [
    `scopehooks audit of ${counted(audit.commits.length, "commit")}`,
    first && (first === last ? `: ${end(last)}` : `, from ${end(first)} to ${end(last)}`),
    leftOut && `. --flagged left out ${number(leftOut)} more.`,
  ]);
  fill(byId("warnings"), cutList(audit.warnings, 2, "warnings", warning => element("p", {}, warning)));
  fill(byId("states"), STATES.map(state => {
    const count = audit.commits.filter(commit => commit.states.includes(state)).length;
    const onclick = () => setFilters({verdict: toggled(view.verdict, state)});
    return element("button", {className: `${state} state`, value: state, onclick}, `${number(count)} ${stateName(state)}`);
  }));
}

function followAddress() {
  isTyping = false;
  readAddress();
  draw();
  reveal(commitNamed(view.open.at(-1)));
}

byId("task").onchange = event => setFilters({task: event.target.value});
byId("search").oninput = event => {
  setFilters({search: event.target.value}, {replace: isTyping});
  isTyping = true;
};
byId("search").onblur = () => isTyping = false;
byId("clear").onclick = () => narrow(NO_FILTERS);
for (const button of document.querySelectorAll("[data-jump]")) button.onclick = () => jumpTo(byId(button.dataset.jump));
addEventListener("popstate", followAddress);
drawHeading();
followAddress();
