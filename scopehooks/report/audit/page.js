"use strict";
const audit = JSON.parse(document.getElementById("audit").textContent);
const VERDICTS = ["violation", "review", "unchecked", "clean"];
const PAGE = 100, MAX_LANES = 60, MAX_DIRECTORIES = 14, MAX_FILES = 300, SLOTS = 300;
const CROSSED = 1e9;  // the weight of a crossing, which puts its directory first
const NO_TASK = {person: "(person)", session: "(session)"};
const filter = {verdicts: new Set(), task: "", text: "", directory: null};
let shown = PAGE;

const byId = id => document.getElementById(id);
// Control and direction characters are spelled out, so a name cannot pass for another.
const visible = text => String(text).replace(/[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu,
  c => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.map(child => child instanceof Node ? child : visible(child)));
  return node;
}

function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

const lanesOf = commit => commit.tasks.length ? commit.tasks : [NO_TASK[commit.actor] ?? "(unknown)"];
const ownFiles = commit => commit.files.filter(file => file.class !== "carried");
const rank = commit => VERDICTS.indexOf(commit.verdict);
const when = commit => new Date(commit.time * 1000).toLocaleString([], {dateStyle: "medium", timeStyle: "short"});
const directoryOf = (path, depth) => path.split("/").slice(0, -1).slice(0, depth).join("/") + "/";

// The map uses the greatest depth that fits, so that a project with everything under src/ still tells its parts apart.
const depth = (() => {
  const paths = [...new Set(audit.commits.flatMap(commit => ownFiles(commit).map(file => file.path)))];
  const count = n => new Set(paths.map(path => directoryOf(path, n))).size;
  let n = 1;
  while (n < 4 && (count(n + 1) <= MAX_DIRECTORIES || count(n) < 4)) n++;
  return n;
})();

function matches(commit) {
  const words = () => [commit.commit, commit.subject, commit.author, ...commit.files.map(file => file.path),
    ...commit.findings.map(finding => finding.rule)];
  return (!filter.verdicts.size || filter.verdicts.has(commit.verdict))
    && (!filter.task || lanesOf(commit).includes(filter.task))
    && (filter.directory === null || ownFiles(commit).some(file => directoryOf(file.path, depth) === filter.directory))
    && (!filter.text || words().some(word => word.toLowerCase().includes(filter.text.toLowerCase())));
}

function setFilter(changes) {
  Object.assign(filter, changes);
  shown = PAGE;
  draw();
}

// Lanes with something to look at come first, so that cutting the list never hides one.
function byLane(commits) {
  const lanes = new Map();
  for (const commit of commits) for (const lane of lanesOf(commit)) entry(lanes, lane, () => []).push(commit);
  const calm = ([, own]) => own.reduce((least, commit) => Math.min(least, rank(commit), 2), 2);
  return [...lanes].sort((a, b) => calm(a) - calm(b) || a[0].localeCompare(b[0]));
}

function drawTimeline(commits, lanes) {
  const order = [...commits].reverse().sort((a, b) => a.time - b.time);
  const place = new Map(order.map((commit, n) => [commit, order.length > 1 ? n / (order.length - 1) : 0.5]));
  const rows = lanes.slice(0, MAX_LANES).map(([name, own]) => {
    const slots = new Map();  // where commits crowd, the worst stands for them
    for (const commit of own) {
      const slot = Math.round(place.get(commit) * SLOTS);
      if (!slots.has(slot) || rank(commit) < rank(slots.get(slot))) slots.set(slot, commit);
    }
    const dots = [...slots.values()].map(commit => {
      const title = visible(`${commit.verdict}: ${commit.commit.slice(0, 10)} ${commit.subject}`);
      const dot = element("button", {className: `dot ${commit.verdict}`, title, onclick: () => setFilter({text: commit.commit})});
      dot.style.left = `${100 * place.get(commit)}%`;
      return dot;
    });
    return element("div", {className: "lane"}, element("span", {title: name}, name), element("div", {className: "track"}, ...dots));
  });
  if (lanes.length > MAX_LANES) rows.push(element("small", {}, `and ${lanes.length - MAX_LANES} more lanes`));
  const dates = order.length ? [order[0], order.at(-1)].map(commit => element("span", {}, when(commit))) : [];
  const axis = element("div", {className: "lane"}, element("span", {}), element("div", {className: "dates"}, ...dates));
  byId("timeline").replaceChildren(...rows, axis);
}

function drawMap(lanes) {
  const weights = new Map();
  const rows = lanes.slice(0, MAX_LANES).map(([name, own]) => {
    const cells = new Map();
    for (const commit of own) for (const file of ownFiles(commit)) {
      const directory = directoryOf(file.path, depth), crossed = file.class === "unexpected";
      const cell = entry(cells, directory, () => ({all: new Set(), crossed: new Set()}));
      cell.all.add(file.path);
      if (crossed) cell.crossed.add(file.path);
      weights.set(directory, (weights.get(directory) ?? 0) + (crossed ? CROSSED : 1));
    }
    return [name, cells];
  });
  const directories = [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a)).slice(0, 3 * MAX_DIRECTORIES)
    .sort((a, b) => (weights.get(b) >= CROSSED) - (weights.get(a) >= CROSSED) || a.localeCompare(b));
  const cellFor = (task, directory, cell) => {
    if (!cell) return element("td", {});
    const {all, crossed} = cell;
    const button = element("button", {
      className: crossed.size ? "violation" : "",
      title: [...(crossed.size ? crossed : all)].slice(0, 10).map(visible).join("\n"),
      onclick: () => setFilter({task, directory}),
    }, crossed.size ? `! ${crossed.size}${crossed.size < all.size ? ` of ${all.size}` : ""}` : all.size);
    button.style.setProperty("--heat", Math.min(0.14 + Math.log10(all.size) / 5, 0.5));
    return element("td", {}, button);
  };
  const heads = directories.map(directory => element("th", {}, directory === "/" ? "(root)" : directory));
  byId("map").replaceChildren(
    element("thead", {}, element("tr", {}, element("th", {}), ...heads)),
    element("tbody", {}, ...rows.map(([task, cells]) =>
      element("tr", {}, element("th", {}, task), ...directories.map(directory => cellFor(task, directory, cells.get(directory)))))));
}

function drawScopes(lanes) {
  const scopes = new Map(audit.tasks.map(task => [task.task, task]));
  byId("scopes").replaceChildren(...lanes.slice(0, MAX_LANES).filter(([name]) => scopes.has(name)).map(([name]) => {
    const {declared, outside} = scopes.get(name);
    const lines = declared.slice(0, 20).map(({pattern, files}) => element("div", {}, element("code", {}, pattern),
      element("small", {}, files ? `${files} file${files > 1 ? "s" : ""}` : "untouched")));
    const crossings = outside.slice(0, 5).map(path =>
      element("div", {className: "violation toned"}, element("code", {}, path), element("small", {}, "outside")));
    if (outside.length > 5) crossings.push(element("small", {}, `and ${outside.length - 5} more outside`));
    return element("tr", {}, element("th", {}, name), element("td", {}, ...(lines.length ? lines : ["not known"]), ...crossings));
  }));
}

function commitRow(commit, alone) {
  const findings = commit.findings.slice(0, MAX_FILES).map(finding =>
    element("li", {className: `${finding.level === "clean" ? "unchecked" : finding.level} toned`}, `${finding.message} [${finding.rule}]`));
  for (const {command, passed, merged} of commit.evidence) findings.push(element("li", {className: `${passed ? "clean" : "violation"} toned`},
    `${passed ? "passed" : "FAILED"} as it stands, ${merged ? "after merging" : "alone"}: ${command}`));
  const files = commit.files.slice(0, MAX_FILES).map(file => element("li", {className: file.class ?? ""},
    element("code", {}, `${file.status} ${file.path}`), element("small", {className: "toned"}, file.class ?? "")));
  if (commit.files.length > MAX_FILES) files.push(element("li", {}, `and ${commit.files.length - MAX_FILES} more files`));
  return element("details", {open: alone || rank(commit) < 2},
    element("summary", {}, element("b", {className: `${commit.verdict} toned`}, commit.verdict),
      element("code", {}, commit.commit.slice(0, 10)), element("span", {className: "maker"}, lanesOf(commit).join(", ")),
      element("span", {className: "subject"}, commit.subject), element("small", {}, `${commit.author}, ${when(commit)}`)),
    element("ul", {}, ...findings, ...files));
}

function draw() {
  const commits = audit.commits.filter(matches), lanes = byLane(commits);
  byId("task").value = filter.task;
  byId("search").value = filter.text;
  for (const button of byId("verdicts").children) button.ariaPressed = filter.verdicts.has(button.value);
  byId("clear").hidden = !filter.verdicts.size && !filter.task && !filter.text && filter.directory === null;
  drawTimeline(commits, lanes);
  drawMap(lanes);
  drawScopes(lanes);
  const place = filter.directory === null ? "" : ` in ${filter.directory}`;
  byId("count").textContent = visible(`${commits.length} of ${audit.commits.length}${place}, flagged first`);
  commits.sort((a, b) => Math.min(rank(a), 2) - Math.min(rank(b), 2));
  byId("commits").replaceChildren(...commits.slice(0, shown).map(commit => commitRow(commit, commits.length === 1)));
  byId("more").hidden = commits.length <= shown;
}

byId("warnings").append(...audit.warnings.map(warning => element("li", {}, warning)));
byId("verdicts").append(...VERDICTS.map(verdict => element("button", {
  className: verdict,
  value: verdict,
  onclick: () => setFilter(filter.verdicts.delete(verdict) ? {} : {verdicts: filter.verdicts.add(verdict)}),
}, `${audit.summary[verdict]} ${verdict}`)));
for (const name of [...new Set(audit.commits.flatMap(lanesOf))].sort()) byId("task").append(element("option", {value: name}, name));
byId("task").onchange = event => setFilter({task: event.target.value});
byId("search").oninput = event => setFilter({text: event.target.value});
byId("clear").onclick = () => setFilter({verdicts: new Set(), task: "", text: "", directory: null});
byId("more").onclick = () => { shown += 5 * PAGE; draw(); };
draw();
