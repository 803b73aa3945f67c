// Which commits and files the view picks.

const folded = text => text.normalize("NFC").toLowerCase().replaceAll("\\", "/");

// A path may be pasted with quotes, backslashes, or ./ or / before it.
const wordsOf = search => folded(search).split(/\s+/)
  .map(word => word.replace(/^["'`]+|["'`,]+$/g, "").replace(/^(\.*\/)+/, "")).filter(Boolean);

const pathText = file => file.text ??= folded(file.path);

function commitText(commit) {
  const findings = commit.findings.flatMap(finding => [finding.rule, isSerious(finding) ? finding.message : ""]);
  const checks = commit.evidence.map(check => check.command);
  return commit.text ??= folded([commit.subject, commit.author, ...commit.lanes, ...findings, ...checks].join("\n"));
}

// With a task or directory chosen, only the files that were written there count.
const isChosen = file => (!view.task || file.lane === view.task)
  && (!view.directory || file.directory === view.directory);

function hasWords(commit, words, files) {
  const isId = word => word.length >= 4 && commit.commit.startsWith(word);
  return words.every(word => isId(word) || commitText(commit).includes(word) || files.some(file => pathText(file).includes(word)));
}

// `carriers` are the merges that match only by a file which they carried.
function select() {
  const words = wordsOf(view.search), commits = [], carriers = new Set();
  const first = commitNamed(view.from)?.position ?? 0, last = commitNamed(view.to)?.position ?? Infinity;
  for (const commit of audit.commits) {
    if (view.verdict.length && !commit.states.some(state => view.verdict.includes(state))) continue;
    if (view.task && !commit.lanes.includes(view.task) || commit.position < first || commit.position > last) continue;
    const files = commit.files.filter(isChosen);
    if (view.directory && !files.length || !hasWords(commit, words, files)) continue;
    commits.push(commit);
    if (!hasWords(commit, words, files.filter(file => file.lane))) carriers.add(commit);
  }
  const isSought = file => isChosen(file)
    && (words.length ? words.some(word => pathText(file).includes(word)) : Boolean(view.directory));
  return {commits, carriers, isSought};
}
