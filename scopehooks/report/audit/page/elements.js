// Building blocks. Text from the audit reaches the page only through these, and only as text.

const byId = id => document.getElementById(id);
const byName = new Intl.Collator("en", {numeric: true}).compare;
const number = n => n.toLocaleString("en");
const counted = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

// Control and direction characters are spelled out, so a name cannot pass for another.
const visible = text => String(text).replace(/[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu,
  c => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

function element(tag, properties, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), children);
}

// A child that is false or empty is left out.
function fill(node, children) {
  node.replaceChildren();
  for (const child of children) if (child) node.append(child instanceof Node ? child : visible(child));
  return node;
}

const linkButton = (label, onclick) => element("button", {className: "link", onclick}, label);

// The first few items, then a button that counts the rest and shows them.
function cutList(items, limit, plural, render) {
  const STEP = 2000;
  const shown = items.length > limit + 1 ? limit : items.length, rest = items.slice(shown);
  const nodes = items.slice(0, shown).map(render);
  if (!rest.length) return nodes;
  const label = rest.length > STEP + 1 ? `${number(STEP)} of ${number(rest.length)}` : number(rest.length);
  const button = linkButton(`Show ${label} more ${plural}`, () => {
    const added = cutList(rest, STEP, plural, render);
    button.replaceWith(...added);
    added[0].tabIndex = -1;
    added[0].focus({preventScroll: true});
  });
  button.classList.add("more");
  return [...nodes, button];
}

function copyButton(label, text) {
  const button = element("button", {className: "copy", ariaLive: "polite"}, label);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
      setTimeout(() => button.textContent = label, 1500);
    } catch {  // a page served over plain HTTP has no clipboard
      prompt("Copy this:", text());
    }
  };
  return button;
}

// Makes rows of buttons one Tab stop, with the arrow keys to move among them.
function oneTabStop(container, rows) {
  rows = rows.filter(row => row.length);
  for (const button of rows.flat()) button.tabIndex = button === rows[0][0] ? 0 : -1;
  container.onkeydown = event => {
    const y = rows.findIndex(row => row.includes(event.target));
    if (y < 0 || event.altKey || event.metaKey) return;
    const row = rows[y], x = row.indexOf(event.target);
    const gap = button => Math.abs(button.getBoundingClientRect().x - event.target.getBoundingClientRect().x);
    const nearest = others => others?.reduce((best, button) => gap(button) < gap(best) ? button : best);
    const next = {
      ArrowLeft: row[x - 1], ArrowRight: row[x + 1], Home: row[0], End: row.at(-1),
      ArrowUp: nearest(rows[y - 1]), ArrowDown: nearest(rows[y + 1]),
    }[event.key];
    if (!next) return;
    event.preventDefault();
    for (const button of rows.flat()) button.tabIndex = button === next ? 0 : -1;
    next.focus();
  };
}
