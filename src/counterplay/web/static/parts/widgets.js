// Buttons, choices, forms and panels.

import { h } from "../core/dom.js";
import { whole } from "../core/numbers.js";
import { open, store, type } from "../core/store.js";

/** @param {Child[]} children */
export const muted = (...children) => h("span.muted", children);

/** A button that only changes the view, and so may be clicked as fast as anyone likes. @type {Button} */
export const link = (key, act, props, ...children) =>
  h("button", { type: "button", "data-key": key, onclick: act, ...props }, children);

/** A button for which a double click is one click, even if another has taken its place by then. @type {Button} */
export const button = (key, act, props, ...children) =>
  link(key, (event) => event.detail < 2 && act(event), props, children);

/** @param {string} label @param {Props} [props] */
export function submit(label, props = {}) {
  /** @param {MouseEvent} event */
  const onclick = (event) => event.detail > 1 && event.preventDefault();
  return h("button", { onclick, ...props }, label);
}

/** @param {string} selector @param {() => unknown} act @param {Child[]} children */
export function form(selector, act, ...children) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    return act();
  };
  return h(`form${selector}`, { onsubmit }, children);
}

/**
 * A labelled list to choose from.
 * @param {string} label @param {Props & {value: string}} props @param {string[][]} options each a value and its title
 * @param {(value: string) => unknown} choose
 */
export function choice(label, props, options, choose) {
  /** @param {Typing} event */
  const onchange = ({ target }) => choose(target.value);
  const value = options.some(([own]) => own === props.value) ? props.value : options[0]?.[0];
  const offered = options.map(([own, title = own]) => h("option", { value: own }, title));
  return h("label", `${label} `, h("select", { ...props, value, onchange }, offered));
}

/** @param {Child} label @param {Props & {checked: boolean}} props @param {(checked: boolean) => unknown} change */
export function checkbox(label, props, change) {
  /** @param {Typing} event */
  const onchange = ({ target }) => change(target.checked);
  return h("label", h("input", { type: "checkbox", ...props, onchange }), " ", label);
}

/** A box whose tick is kept in the store under its name. @param {Child} label @param {string} name */
export const tickBox = (label, name, usual = false) =>
  checkbox(label, { name, checked: store.ticked.get(name) ?? usual }, (checked) => store.ticked.set(name, checked));

/** A line of text that is kept in the store under its name. @param {string} label @param {string} name @param {Props} props */
export function textBox(label, name, props, usual = "") {
  /** @param {Typing} event */
  const oninput = ({ target }) => type(name, target.value);
  return h(
    "label",
    `${label} `,
    h("input", { autocomplete: "off", ...props, value: store.typed.get(name) ?? usual, oninput }),
  );
}

/** A button that asks for files. @param {string} label @param {Props} props @param {(files: File[]) => unknown} take */
export function filePicker(label, props, take) {
  /** @param {Typing} event */
  const onchange = async ({ target }) => {
    await take([...(target.files ?? [])]);
    target.value = "";
  };
  return [
    button(label, () => document.getElementById(props.id)?.click(), {}, label),
    h("input", { type: "file", hidden: true, ...props, onchange }),
  ];
}

/** Something that can be folded away. @param {string} id @param {Child} summary @param {boolean} usual @param {Child[]} children */
export function fold(id, summary, usual, ...children) {
  const isOpen = store.ticked.get(id) ?? usual;
  /** @param {Event} event */
  const onclick = (event) => {
    event.preventDefault();
    store.ticked.set(id, !isOpen);
  };
  return h("details", { id, open: isOpen }, h("summary", { onclick }, summary), children);
}

/** The place at which `complain(at, …)` shows. @param {string} at */
export const complaint = (at) =>
  store.complaint?.at === at && h("p.complaint.banner.error", { role: "alert" }, store.complaint.words);

/** @param {Record<string, string>} figures */
export const figureList = (figures) =>
  h(
    "dl.figures",
    Object.entries(figures).map(([title, words]) => h("div", h("dt", title), h("dd", words))),
  );

/** A block of buttons is one stop for Tab, and the arrow keys move within it. @param {Props} props @param {number} columns @param {Shape[]} buttons */
export function buttonBlock(props, columns, buttons) {
  /** @type {Record<string, number>} */
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (!(event.key in steps)) return;
    event.preventDefault();
    buttons[buttons.findIndex(({ node }) => node === event.target) + steps[event.key]]?.node.focus();
  };
  const entry = buttons.find((each) => each.props["aria-pressed"]) ?? buttons[0];
  for (const each of buttons) each.props.tabindex = each === entry ? 0 : -1;
  return h("div", { role: "group", onkeydown, ...props }, buttons);
}

/** The moves so far. @param {string} id @param {Child[]} labels @param {(step: number) => void} goTo */
export const trail = (id, labels, goTo, current = labels.length - 1) =>
  h(
    "nav.trail",
    { id, "aria-label": "The moves so far" },
    labels.map((label, step) => link(`step ${step}`, () => goTo(step), { "aria-current": step === current }, label)),
  );

/**
 * A panel for the answer to an inquiry.
 * @template Answer @param {string} id @param {Heard<Answer>} heard @param {(answer: Answer) => Child} show
 * @param {() => void} back leads away from an error
 */
export function panel(id, { answer, error, isBusy, again }, show, back = () => open(store.view.run)) {
  const ways = [button("again", again, {}, "Try again"), " ", button("back", back, {}, "Go to the start")];
  const failure = h("p.failure.banner.error", { role: "alert" }, `${error} `, ways);
  return h(
    "section.panel.stack",
    { id, "aria-busy": isBusy },
    answer ? show(answer) : error ? failure : muted("One moment…"),
  );
}

/** Say which run and iteration a panel's figures are of. @param {Run} run @param {{iterations?: number}} answer */
export const stamp = (run, { iterations = run.iterations }) =>
  h("p.stamp.muted", `${run.name}, iteration ${whole(iterations)}`);
