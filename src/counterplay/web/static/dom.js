// Building blocks. Text only ever enters the page as text nodes, so no label can be markup.

const byId = (id) => document.getElementById(id);

function element(tag, attributes = {}, ...children) {
  const svg = ["svg", "polyline", "line"].includes(tag);
  const node = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

// Replaces a node's children, and gives the keyboard focus back to the one with the same key.
function refill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...children);
  if (key) [...node.querySelectorAll("[data-key]")].find((child) => child.dataset.key === key)?.focus();
}

// A screen reader announces a live region at every write, even of the same words.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const tableRow = (cells, attributes = {}) => element("tr", attributes, ...cells.map((cell) => element("td", {}, cell)));

function table(header, rows) {
  const titles = element("tr", {}, ...header.map((title) => element("th", {}, title)));
  return element("table", {}, element("thead", {}, titles), element("tbody", {}, ...rows));
}

const whole = (count) => count.toLocaleString("en");

function figure(value, digits = 3) {
  if (value === null || value === undefined) return "–";
  if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e7)) return value.toExponential(digits - 1);
  return value.toLocaleString("en", { maximumSignificantDigits: digits });
}

const duration = (seconds) => (seconds < 1e-3 ? `${figure(seconds * 1e6, 2)} µs` : `${figure(seconds * 1e3, 2)} ms`);
