// Views describe the page, and this makes the document match. Text only ever enters it as text nodes.

const TEXT = "#text";
const SVG_TAGS = ["svg", "polyline", "line"];
const TYPED_INTO = ["value", "checked"]; // the reader changes these, so they are set at every drawing

/** What one node should look like. */
export class Shape {
  /** @param {string | ((...parts: any[]) => Shape)} tag @param {Props} props @param {Shape[]} children */
  constructor(tag, props, children) {
    this.tag = tag;
    this.props = props;
    this.children = children;
    this.key = props["data-key"] ?? props.id;
    /** @type {any} */
    this.node = null;
  }
}

/**
 * Describe an element, like `h("p.muted#trust", { role: "status" }, "Solved")`.
 * A prop `onclick` and its like listens, and `after` is called with the node once it is drawn.
 * @param {string} selector @param {Props | Child} [first] @param {Child[]} rest
 */
export function h(selector, first, ...rest) {
  const hasProps = first?.constructor === Object;
  const props = hasProps ? { .../** @type {Props} */ (first) } : {};
  const [named, id] = selector.split("#");
  const [tag, ...classes] = named.split(".");
  if (id) props.id = id;
  props.class = [...classes, props.class].filter(Boolean).join(" ") || null;
  return new Shape(tag, props, shapesOf(hasProps ? rest : [/** @type {Child} */ (first), ...rest]));
}

/** A child that is left out keeps its place, so that its neighbours keep their nodes. @param {Child} child @returns {Shape[]} */
function shapesOf(child) {
  if (Array.isArray(child)) return child.flatMap(shapesOf);
  if (child instanceof Shape) return [child];
  return [new Shape(TEXT, { text: typeof child === "string" ? child : "" }, [])];
}

/**
 * Describe a large part only when its arguments are others than last time. `build` must read nothing else.
 * @template {unknown[]} Parts @param {(...parts: Parts) => Shape} build @param {Parts} parts
 */
export function memo(build, ...parts) {
  return new Shape(/** @type {(...parts: any[]) => Shape} */ (build), { parts }, []);
}

/** @type {(() => void)[]} */
let afterwards = [];

/** Give a shape its node, which is that of the old shape if they are of a kind. @param {Shape | undefined} old @param {Shape} shape */
function update(old, shape) {
  const { tag, props } = shape;
  const kept = old?.tag === tag ? old : undefined;
  if (typeof tag === "function") {
    /** @type {unknown[]} */
    const parts = props.parts;
    const isSame = kept && parts.every((part, at) => Object.is(part, kept.props.parts[at]));
    shape.children = isSame ? kept.children : [tag(...parts)];
    if (!isSame) update(kept?.children[0], shape.children[0]);
    shape.node = shape.children[0].node;
  } else if (tag === TEXT) {
    shape.node = kept?.node ?? new Text();
    if (shape.node.data !== props.text) shape.node.data = props.text;
  } else {
    const space = SVG_TAGS.includes(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
    shape.node = kept?.node ?? document.createElementNS(space, tag);
    updateChildren(shape.node, kept?.children ?? [], shape.children);
    updateProps(shape.node, kept?.props ?? {}, props);
  }
}

/** Children are matched by their keys, and the others in order. @param {Element} parent @param {Shape[]} before @param {Shape[]} shapes */
function updateChildren(parent, before, shapes) {
  const keyed = new Map(before.map((old) => [old.key, old]));
  const plain = before.filter((old) => old.key === undefined).values();
  for (const shape of shapes) {
    update(shape.key === undefined ? plain.next().value : keyed.get(shape.key), shape);
    keyed.delete(shape.key);
  }
  const staying = new Set(shapes.map((shape) => shape.node));
  for (const old of before) if (!staying.has(old.node)) old.node.remove();
  let next = parent.firstChild;
  for (const { node } of shapes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {any} node @param {Props} before @param {Props} props */
function updateProps(node, before, props) {
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "after") {
      if (value) afterwards.push(() => value(node));
    } else if (name.startsWith("on")) node[name] = value ? thenRedraw(value) : null;
    else if (TYPED_INTO.includes(name) && node.localName !== "option") {
      if (node[name] !== (value ?? "")) node[name] = value ?? "";
    } else if (value !== before[name]) setAttribute(node, name, value);
  }
}

/** @param {Element} node @param {string} name @param {unknown} value */
function setAttribute(node, name, value) {
  const isFlag = typeof value === "boolean" && !name.startsWith("aria-");
  if (value === null || value === undefined || (isFlag && !value)) node.removeAttribute(name);
  else node.setAttribute(name, isFlag ? "" : String(value));
}

/** @param {(event: Event) => unknown} listener @returns {(event: Event) => Promise<void>} */
const thenRedraw = (listener) => async (event) => {
  const finished = listener(event);
  redraw();
  if (finished instanceof Promise) await finished.finally(redraw);
};

const page = { view: () => h("div"), shape: /** @type {Shape[]} */ ([]), isDue: false, frame: 0, revealing: "" };

/** Keep the document as a view describes it. @param {() => Shape} view */
export function mount(view) {
  page.view = view;
}

/** Draw as soon as the present task is over. */
export function redraw() {
  if (!page.isDue) queueMicrotask(draw);
  page.isDue = true;
}

/** Draw with the next frame, so that news which has queued up is drawn once. */
export function redrawSoon() {
  page.frame ||= requestAnimationFrame(() => {
    page.frame = 0;
    redraw();
  });
}

/** Bring an element into view, once it is there and up to date. @param {string} selector */
export function reveal(selector) {
  page.revealing = selector;
}

function draw() {
  page.isDue = false;
  const holders = [];
  for (let node = document.activeElement; node; node = node.parentElement) holders.push(node);
  const before = page.shape;
  page.shape = [page.view()];
  updateChildren(document.body, before, page.shape);
  for (const chore of afterwards) chore();
  afterwards = [];
  if (holders[0] && !holders[0].isConnected) focusNear(holders);
  const wanted = page.revealing && document.querySelector(page.revealing);
  if (wanted && !wanted.closest("[aria-busy=true]")) {
    wanted.scrollIntoView({ block: "nearest" });
    page.revealing = "";
  }
}

/** What had the keyboard has gone, so the nearest button takes it. @param {Element[]} holders */
function focusNear(holders) {
  const selector = "button:not([tabindex='-1'])";
  const holder = holders.find((node) => node.isConnected && node.querySelector(selector));
  /** @type {HTMLElement | null | undefined} */ (holder?.querySelector(selector))?.focus({ preventScroll: true });
}
