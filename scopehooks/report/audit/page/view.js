// What the reader is looking at. All of it is kept in the address, so that reload, copy and Back work.

const NO_FILTERS = {verdict: [], task: "", search: "", directory: "", from: "", to: ""};
const FIRST_VIEW = {...NO_FILTERS, open: [], rows: "", all: []};  // `all` names the charts that are drawn uncut
let view = FIRST_VIEW;

const isFiltered = () => Object.keys(NO_FILTERS).some(key => view[key].length);
const toggled = (list, item) => list.includes(item) ? list.filter(other => other !== item) : [...list, item];
const isOpen = commit => view.open.some(id => commit.commit.startsWith(id));
const commitNamed = id => id && audit.commits.find(commit => commit.commit.startsWith(id));

function addressOf(some) {
  const address = new URL(location.href);
  address.hash = new URLSearchParams(Object.entries(some).filter(([, value]) => value.length));
  return address.href;
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  view = Object.fromEntries(Object.entries(FIRST_VIEW).map(([key, blank]) => {
    const text = given.get(key) ?? "";
    return [key, Array.isArray(blank) ? text.toLowerCase().split(",").filter(Boolean) : text];
  }));
  view.verdict = view.verdict.filter(state => STATES.includes(state));
}

function remember(changes, {replace = false} = {}) {
  view = {...view, ...changes};
  const address = addressOf(view);
  if (address === location.href) return;
  try {
    history[replace ? "replaceState" : "pushState"](null, "", address);
  } catch {
    // A sandboxed frame may not change its address. The page still works.
  }
}
