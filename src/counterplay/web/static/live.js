// The live page: the view, fed by the server, and the controls.

function complain(words) {
  byId("problem").hidden = !words;
  setText(byId("problem"), words);
}

async function request(path, options) {
  try {
    const response = await fetch(`api/${path}`, options);
    const answer = await response.json();
    if (response.ok) return answer;
    complain(answer.error);
  } catch {
    complain("The server does not answer. Is counterplay still running?");
  }
  return null;
}

async function send(path, fields = {}) {
  complain("");
  const body = fields instanceof File ? fields : JSON.stringify(fields);
  const state = await request(path, { method: "POST", headers: { "content-type": "application/json" }, body });
  if (state) update(state);
  return state;
}

const view = new View({
  strategy: (run, search, start) => request(`runs/${run.id}/strategy?${new URLSearchParams({ search, start })}`),
  position: (run, words) => request(`runs/${run.id}/position?${new URLSearchParams(words.map((word) => ["word", word]))}`),
  regret: (run) => request(`runs/${run.id}/regret`),
});

function update(state) {
  if (state.version < view.state?.version) return; // overtaken by the answer to a click
  view.show(state);
  const { run } = view;
  if (!run) return;
  document.querySelector(".steering").hidden = state.read_only;
  setText(byId("play"), state.running ? "Pause" : "Start");
  setText(byId("busy"), state.busy ? `${state.busy}…` : "");
  for (const [id, value] of [["speed", state.speed], ["every", run.every]]) {
    if (document.activeElement !== byId(id)) byId(id).value = value ?? "";
  }
  byId("downloads").hidden = false;
  for (const link of byId("downloads").children) link.href = `api/runs/${run.id}/download/${link.dataset.file}`;
  const chips = JSON.stringify([run.id, state.runs.map(({ id }) => id)]);
  if (chips !== byId("runs").dataset.shown) refill(byId("runs"), ...state.runs.map(chip));
  byId("runs").dataset.shown = chips;
  byId("runs").hidden = state.runs.length < 2;
}

function chip({ id, algorithm }, order) {
  const click = () => {
    view.selected = id;
    view.restUntil = 0;
    update(view.state);
  };
  const marker = element("span", { style: `color: var(--series-${order})`, "aria-hidden": true }, `${MARKERS[order][1]} `);
  return element("span", { class: "chip" },
    element("button", { "aria-pressed": id === view.run.id, "data-key": id, click }, marker, algorithm),
    element("button", { "aria-label": `Remove ${algorithm}`, "data-key": `-${id}`, click: () => send(`runs/${id}/remove`) }, "×"));
}

function offerGames({ games, launched, algorithms }) {
  const own = games.some(({ name }) => name === launched) ? [] : [element("option", { value: "" }, launched)];
  byId("game").append(...own, ...games.map(({ name, description }) => element("option", { title: description }, name)));
  byId("game").value = own.length ? "" : launched;
  byId("game").onchange = () => {
    const parameters = Object.entries(games.find(({ name }) => name === byId("game").value)?.parameters ?? {});
    byId("parameters").replaceChildren(...parameters.map(([name, value]) => element("label", {}, `${name} `, element("input", { name, value }))));
  };
  byId("game").onchange();
  byId("algorithms").append(...algorithms.map((value) => element("option", { value })));
}

const numberIn = (id) => (byId(id).value === "" ? null : Number(byId(id).value));

byId("play").onclick = () => send(`control/${view.state.running ? "pause" : "start"}`);
byId("step").onclick = () => send("control/step");
byId("reset").onclick = () => send("control/reset");
byId("speed").onchange = () => send("speed", { speed: numberIn("speed") });
byId("every").onchange = () => send(`runs/${view.run.id}/interval`, { every: numberIn("every") });
byId("pick").onclick = () => byId("upload").click();
byId("upload").onchange = async ({ target }) => {
  const [file] = target.files;
  if (file) await send(`upload?${new URLSearchParams({ name: file.name })}`, file);
  target.value = "";
};
byId("game-form").onsubmit = (event) => {
  event.preventDefault();
  const parameters = [...new FormData(event.target)].filter(([, value]) => value).map((pair) => pair.join("="));
  send("game", { spec: byId("game").value ? `${byId("game").value}(${parameters})` : null });
};
byId("run-form").onsubmit = async (event) => {
  event.preventDefault();
  if (!(await send("runs", { algorithm: byId("algorithm").value, track_regret: byId("track").checked }))) return;
  byId("algorithm").value = "";
  if (view.state.runs.some((run) => run.sampled)) byId("axis").value = "nodes"; // their iterations differ in size
  view.show();
};

request("catalogue").then((catalogue) => catalogue && offerGames(catalogue));
const events = new EventSource("api/events");
events.onmessage = (message) => update(JSON.parse(message.data));
events.onopen = () => {
  if (view.state) view.state.version = 0; // the server may be a new one
  complain("");
};
events.onerror = () => complain("The connection is lost. Is counterplay still running?");
