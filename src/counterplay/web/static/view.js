// What the live page and the report share: showing a state, and the reader's own choices.

class View {
  // `source` has strategy(run, search, start), regret(run) and position(run, words), which may return promises.
  constructor(source) {
    this.source = source;
    this.shown = new Set(MEASURES.map(({ key }) => key));
    this.start = 0;
    for (const { key, name } of MEASURES) {
      const change = (event) => {
        this.shown[event.target.checked ? "add" : "delete"](key);
        this.show();
      };
      byId("shown").append(element("label", {}, element("input", { type: "checkbox", checked: "", change }), ` ${name}`));
    }
    byId("axis").onchange = () => this.show();
    byId("search").oninput = () => this.turnTo(0);
    for (const [id, rows] of [["previous", -PAGE_ROWS], ["next", PAGE_ROWS]]) {
      byId(id).onclick = () => byId(id).ariaDisabled !== "true" && this.turnTo(Math.max(this.start + rows, 0));
    }
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.turnTo(this.start);
  }

  get run() {
    return this.state.runs.find((run) => run.id === this.selected) ?? this.state.runs[0];
  }

  turnTo(start) {
    this.start = start;
    this.detailed = this.drawn = null;
    this.restUntil = 0;
    this.show();
  }

  show(state = this.state) {
    if (state.game !== this.state?.game || state.opened !== this.state.opened) [this.start, this.words] = [0, []];
    this.state = state;
    const { run } = this;
    if (!run) return;
    setText(byId("subject"), `${run.algorithm} on ${state.game}`);
    for (const counter of ["iterations", "hands", "nodes"]) setText(byId(counter), whole(run[counter]));
    showCards(run);
    showVerdict(run);
    const drawing = JSON.stringify([[...this.shown], byId("axis").value, state.runs.map((r) => [r.id, r.history.iterations.at(-1)])]);
    if (drawing !== this.drawn) drawMeasures(state.runs, this.shown, byId("axis").value);
    this.drawn = drawing;
    this.showDetails();
  }

  // Details take the solver's time, so while it runs they get only a small share of it.
  async showDetails() {
    const { run, start } = this;
    const wanted = `${run.id} ${run.nodes}`;
    if (this.fetching || wanted === this.detailed || (this.state.running && performance.now() < this.restUntil)) return;
    [this.fetching, this.detailed] = [true, wanted];
    const began = performance.now();
    const [page, regret, position] = await Promise.all([
      this.source.strategy(run, byId("search").value, start),
      this.source.regret(run),
      run.public && this.source.position(run, this.words),
    ]);
    showTree(position, (words) => {
      this.words = words;
      this.turnTo(this.start);
    });
    if (page) showStrategy(page, start);
    if (regret) showRegret(regret);
    this.fetching = false;
    this.restUntil = this.detailed ? performance.now() + Math.max(1500, 20 * (performance.now() - began)) : 0;
    this.showDetails();
  }
}
