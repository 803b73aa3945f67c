// The timeline, the map and the declarations: the chosen commits, one lane for each task.

const FIRST_LANES = 40, FIRST_DIRECTORIES = 40, MOST_CROSSED_DIRECTORIES = 200, FIRST_PATHS = 5, SLOTS = 36;
const MOST_FLAT_HEADS = 6;  // with more directories, their names stand on end

function drawOverview({commits, carriers}) {
  const written = commits.filter(commit => !carriers.has(commit)), lanes = lanesOf(written);
  byId("overview").hidden = !lanes.length;
  const shown = view.all.includes("lanes") ? lanes : lanes.slice(0, FIRST_LANES);
  const moreLanes = () => shown.length < lanes.length && uncut("lanes", `Show ${counted(lanes.length - shown.length, "more task")}`);
  drawTimeline(written, shown, moreLanes());
  drawMap(shown, moreLanes());
  drawScopes(lanes);
}

const uncut = (chart, label) => linkButton(label, () => change({all: [...view.all, chart]}, {replace: true}));

// Lanes with something to look at come first.
function lanesOf(commits) {
  const entries = commits.flatMap(commit => commit.lanes.map(name => ({name, commit})));
  return [...Map.groupBy(entries, ({name}) => name)]
    .filter(([name]) => !view.task || name === view.task)
    .map(([name, own]) => ({name, commits: own.map(({commit}) => commit)}))
    .map(lane => ({...lane, rank: lane.commits.reduce((least, commit) => Math.min(least, commit.rank), CALM)}))
    .sort((a, b) => byConcern(a, b) || byName(a.name, b.name));
}

function drawTimeline(commits, lanes, moreLanes) {
  const order = commits.toSorted((a, b) => a.position - b.position), last = Math.min(order.length - 1, SLOTS);
  const slots = new Map(order.map((commit, n) => [commit, last ? Math.round(n * last / (order.length - 1)) : 0]));
  const dots = lanes.map(({name, commits: own}) =>
    [...Map.groupBy(own.toSorted((a, b) => a.position - b.position), commit => slots.get(commit))].map(([slot, crowd]) => {
      const dot = dotFor(name, crowd);
      dot.style.left = `${last ? 100 * slot / last : 50}%`;
      return dot;
    }));
  const lane = (label, content) => element("div", {className: "lane"}, element("bdi", {}, label), content);
  const dates = order.length ? [order[0], order.at(-1)].map(commit => element("span", {}, when(commit))) : [];
  fill(byId("timeline"), [
    ...lanes.map(({name}, n) => lane(name, element("div", {className: "track"}, ...dots[n]))),
    lane("", element("small", {className: "dates"}, ...dates)),
    moreLanes,
  ]);
  oneTabStop(byId("timeline"), dots);
}

// One commit opens. A crowd narrows the page to itself.
function dotFor(task, crowd) {
  const worst = crowd.reduce((a, b) => b.rank < a.rank ? b : a), [state] = worst.states;
  const others = crowd.length > 1 ? `, and ${counted(crowd.length - 1, "more commit")}` : "";
  const title = visible(`${task}, ${stateName(state)}: ${worst.subject}${others}`);
  const onclick = () => {
    if (others) return narrow({task, from: shortId(crowd[0]), to: shortId(crowd.at(-1))});
    change({open: [shortId(worst)]});
    reveal(worst);
  };
  return element("button", {className: `dot ${state}`, title, onclick});
}

// By directory.
function cellsOf({name, commits}) {
  const files = commits.flatMap(commit => commit.files.filter(file => file.lane === name));
  const count = some => new Set(some.map(file => file.path)).size;
  return new Map([...Map.groupBy(files, file => file.directory)].map(([directory, own]) => [directory, {
    directory,
    all: count(own),
    crossed: count(own.filter(file => file.level)),
    level: STATES.find(state => own.some(file => file.level === state)) ?? "",
  }]));
}

// Crossings first. A task that crossed into one directory goes before a task that crossed into fifty, and would hide it.
function columnsOf(rows) {
  const columns = new Map();
  for (const row of rows) {
    const cells = [...row.values()], crossings = cells.filter(cell => cell.crossed).length;
    for (const {directory, all, crossed} of cells) {
      const column = columns.get(directory) ?? {directory, all: 0, urgency: 0};
      columns.set(directory, {directory, all: column.all + all, urgency: Math.max(column.urgency, crossed && 1 / crossings)});
    }
  }
  return [...columns.values()].sort((a, b) => b.urgency - a.urgency || b.all - a.all);
}

function drawMap(lanes, moreLanes) {
  const cells = lanes.map(cellsOf), columns = columnsOf(cells), crossed = columns.filter(column => column.urgency).length;
  const limit = view.all.includes("directories") ? Infinity : Math.max(FIRST_DIRECTORIES, Math.min(crossed, MOST_CROSSED_DIRECTORIES));
  const directories = columns.slice(0, limit)
    .sort((a, b) => b.urgency - a.urgency || byName(a.directory, b.directory))
    .map(column => column.directory);
  const buttons = lanes.map(({name}, n) => directories.map(directory => cells[n].has(directory) && cellFor(name, cells[n].get(directory))));
  const heads = directories.map(directory => element("th", {scope: "col"},
    element("bdi", {}, ...directoryName(directory).split(/(?<=\/)/).flatMap(part => [part, element("wbr", {})]))));
  byId("map").classList.toggle("crowded", directories.length > MOST_FLAT_HEADS);
  fill(byId("map"), [
    element("thead", {}, element("tr", {}, element("td", {}), ...heads)),
    element("tbody", {}, ...lanes.map(({name}, n) =>
      element("tr", {}, element("th", {scope: "row"}, element("bdi", {}, name)), ...buttons[n].map(button => element("td", {}, button))))),
  ]);
  fill(byId("map-size"), [`${counted(columns.length, "directory", "directories")}.`]);
  const left = columns.length - directories.length;
  const label = `Show ${counted(left, "more directory", "more directories")}, ${crossed > limit ? number(crossed - limit) : "none"} with crossings`;
  fill(byId("map-cuts"), [moreLanes, left && uncut("directories", label)]);
  oneTabStop(byId("map"), buttons.map(row => row.filter(Boolean)));
}

function cellFor(task, {directory, all, crossed, level}) {
  const title = visible(`${task} touched ${counted(all, "file")} in ${directoryName(directory)}`
    + (crossed ? `, and ${number(crossed)} crossed the line` : ""));
  const onclick = () => narrow({task, directory});
  const button = element("button", {className: level, title, ariaLabel: title, onclick},
    crossed ? `!${number(crossed)}` : number(all));
  button.style.setProperty("--heat", Math.min(0.16 + Math.log10(all) / 6, 0.45));
  return button;
}

function drawScopes(lanes) {
  const tallies = new Map(audit.tasks.map(task => [task.task, task]));
  const tasks = lanes.map(({name}) => tallies.get(name)).filter(Boolean);
  const line = (className, text, note) => element("div", {className}, element("code", {}, text), " ", element("small", {}, note));
  const patternLine = ({pattern, files}) => line("pattern", pattern, files ? counted(files, "file") : "untouched");
  byId("declared").hidden = !tasks.length;
  fill(byId("scopes"), cutList(tasks, FIRST_LANES, "tasks", ({task, declared, outside}) =>
    element("div", {className: "scope"}, element("bdi", {}, task), element("div", {},
      ...cutList(outside, FIRST_PATHS, "files outside", path => line("violation toned", path, "outside")),
      ...cutList(declared.toSorted((a, b) => b.files - a.files), FIRST_PATHS, "patterns", patternLine),
      !declared.length && element("small", {}, "Its declaration is not known.")))));
}
