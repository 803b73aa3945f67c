// The audit, and what the page works out from it once.

const about = JSON.parse(byId("about").textContent);
const audit = JSON.parse(byId("audit").textContent);

// Worst first. "failed" is no verdict, but a commit whose check failed must not pass for clean.
const STATES = ["violation", "review", "failed", "unchecked", "clean"];
const CALM = STATES.indexOf("unchecked");
const NO_TASK = {person: "(person)", session: "(session)"};
const FITTING_DIRECTORIES = 14, MAX_DEPTH = 4;

const stateName = state => state === "failed" ? "check failed" : state;
const laneName = ({task, actor}) => task ?? NO_TASK[actor] ?? "(not known)";
const isFlagged = commit => commit.rank < CALM;
const isSerious = finding => STATES.indexOf(finding.level) < CALM;
const byConcern = (a, b) => Math.min(a.rank, CALM) - Math.min(b.rank, CALM);
const shortId = commit => commit.commit.slice(0, 12);
const when = commit => new Date(commit.time * 1000).toLocaleString([], {dateStyle: "medium", timeStyle: "short"});
const folderAt = (path, depth) => path.split("/").slice(0, -1).slice(0, depth).join("/") + "/";
const directoryName = directory => directory === "/" ? "(root)" : directory;

for (const commit of audit.commits) {
  commit.failed = commit.evidence.filter(check => check.passed !== true);
  commit.states = STATES.filter(state => state === "failed" ? commit.failed.length
    : state === commit.verdict && !(state === "clean" && commit.failed.length));
  commit.rank = STATES.indexOf(commit.states[0]);
  const proven = new Set(commit.findings.filter(finding => finding.level === "violation").map(finding => finding.path));
  for (const file of commit.files) {
    file.lane = file.actor && laneName(file);  // none where a merge only carried it
    if (file.class === "unexpected") file.level = proven.has(file.path) ? "violation" : "review";
  }
  commit.makers = commit.tasks.length ? commit.tasks : [laneName(commit)];
  commit.lanes = [...new Set([...commit.makers, ...commit.files.map(file => file.lane).filter(Boolean)])];
}

const oldestFirst = audit.commits.toReversed().sort((a, b) => a.time - b.time);
oldestFirst.forEach((commit, position) => commit.position = position);

const writtenFiles = audit.commits.flatMap(commit => commit.files.filter(file => file.lane));

// The map starts from the greatest depth that fits, so that a project with everything under src/ tells its parts apart.
const leastDepth = (() => {
  const paths = [...new Set(writtenFiles.map(file => file.path))];
  const count = n => new Set(paths.map(path => folderAt(path, n))).size;
  let n = 1;
  while (n < MAX_DEPTH && (count(n + 1) <= FITTING_DIRECTORIES || count(n) < 4)) n++;
  return n;
})();

// It goes deeper wherever several tasks are at home in one directory.
for (let files = writtenFiles, depth = leastDepth; files.length; depth++) {
  for (const file of files) file.directory = folderAt(file.path, depth);
  const isShared = some => new Set(some.filter(file => file.task && !file.level).map(file => file.task)).size > 1;
  files = depth < MAX_DEPTH ? [...Map.groupBy(files, file => file.directory).values()].filter(isShared).flat() : [];
}
