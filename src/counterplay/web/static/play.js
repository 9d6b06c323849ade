// A drill: playing against the solution, with each choice graded. The hand and the score outlast a reload.

const WHY_NOT_CHARGED = { unsolved: "not charged: this place is not solved", unreached: "not charged: the solution never comes here", "no values": "not charged: there are no values" };
const betField = amountField({ name: "bet", label: "Or any total", kind: "number", unit: "bb" });
byId("bet-form").prepend(betField);

// Each run's match, by its owner: {owner, seat, line, resolve, turn, grades}, where `turn` is the server's last answer.
const matches = JSON.parse(sessionStorage.getItem("matches")) ?? {};

function keepMatch(match) {
  matches[match.owner] = match;
  sessionStorage.setItem("matches", JSON.stringify(matches));
  if (match === currentMatch()) showMatch(store.run);
}

const ownerOf = (run) => `${store.server.instance} ${run.id}`;
const currentMatch = () => matches[ownerOf(store.run)];
const mayDropScore = () => !currentMatch()?.turn?.score.games || confirm("This starts a new score. Go on?");

function newMatch(changes = {}) {
  keepMatch({ seat: 0, line: "", resolve: false, ...currentMatch(), owner: ownerOf(store.run), turn: null, grades: [], ...changes });
}

function drillFrom(line, seat) {
  if (!mayDropScore()) return;
  newMatch({ line, seat });
  store.go({ tab: "play" });
  playOn();
}

// Without a move, deals. If the request fails, nothing has changed, and the same click tries again.
async function playOn(move) {
  const match = currentMatch();
  if (byId("play-view").ariaBusy === "true") return;
  byId("play-view").ariaBusy = true;
  const { seat, line, resolve, turn: last } = match;
  const turn = await request(`runs/${store.run.id}/drill`, { seat, line, resolve, score: last?.score, ...(move ? { path: last.path, move } : {}) });
  byId("play-view").ariaBusy = false;
  if (match !== matches[match.owner] || !turn) return;
  complain(byId("play-moves"), turn.error);
  if (turn.error) return;
  const grades = move ? [...match.grades, { ...turn.grade, sees: last.sees, iterations: turn.iterations }] : [];
  keepMatch({ ...match, turn, grades });
}

function gradesTable(grades, run) {
  const named = run.public || run.seated ? (label) => actionName(label) : String;
  const verdictOf = ({ loss, mistake, status }) => (loss === null ? WHY_NOT_CHARGED[status] : mistake ? "a mistake" : "within the solve's error");
  const option = ({ label, share, loss }) => element("span", { class: "move" }, `${named(label)} ${percent(share)}`, muted(loss === null ? "" : `, loses ${worth(loss, run.units)}`));
  const rows = grades.map((grade) =>
    [grade.sees, named(grade.action), worth(grade.loss, run.units), verdictOf(grade), element("span", { class: "moves" }, ...grade.options.map(option)), whole(grade.iterations)]);
  const title = grades.every(({ status }) => status === "solved") ? "The solution" : "The run plays";
  return table(["You saw", "You chose", "Value lost", "Grade", title, "Iteration"], rows);
}

function scoreInWords({ score, bb_per_hundred, lost_per_hundred }, run) {
  const unit = run.units.value_name;
  const rate = isKnown(bb_per_hundred) ? `${figure(bb_per_hundred)} bb/100` : `${figure(lost_per_hundred)} ${unit} in 100 games`;
  const lost = score.graded ? ` Lost by your ${counted(score.graded, "graded choice")}: ${worth(score.lost, run.units)} ${unit}, or ${rate}.` : "";
  return score.games ? `Games: ${whole(score.games)}. Won: ${worth(score.won, run.units, 6)} ${unit}.${lost}` : "";
}

function showScene(turn, seat, run) {
  const { table: scene, payoff, sees } = turn ?? {};
  const news = !turn ? "" : isKnown(payoff) ? `The game is over. You get ${worth(payoff, run.units, 6)} ${run.units.value_name}.` : "Your turn.";
  const seen = scene ? movesInWords(scene.moves, run.players, run.units) : sees ? [`You have seen: ${sees}`] : [];
  byId("play-turn").replaceChildren(element("b", {}, news), " ", ...seen);
  byId("play-felt").hidden = !scene;
  if (scene) showTable(byId("play-felt"), { ...scene, player: isKnown(payoff) ? null : seat }, run.players, run.units, run.players.map((_, each) => each === seat && "you"));
  byId("bet-form").hidden = !scene?.any_raise;
  if (scene?.any_raise) setText(byId("bet-bounds"), `from ${scene.any_raise.map((total) => chips(total, run.units)).join(" to ")}`);
}

function showMatch(run) {
  const { seat, line, resolve, turn, grades } = currentMatch();
  const named = run.public || run.seated ? (label) => actionName(label) : String;
  const once = (act) => (event) => event.detail < 2 && act(); // a double click is one move
  const options = (turn?.options ?? []).map(({ label, cost }) => button(`option ${label}`, once(() => playOn(label)), {}, named(label), label === "c" && cost ? ` ${chips(cost, run.units)}` : ""));
  byId("seat").replaceChildren(...run.players.map((name) => new Option(name)));
  byId("seat").selectedIndex = seat;
  byId("bot-resolves").checked = resolve;
  byId("bot-resolves").parentElement.hidden = !run.whole_hands;
  byId("play-from").hidden = !line;
  setText(byId("play-line"), `Every hand begins after ${line}.`);
  showScene(turn, seat, run);
  refill(byId("play-options"), ...(options.length ? options : [button("deal", once(() => playOn()), { class: "primary" }, "Deal")]));
  byId("play-choices").replaceChildren(grades.length ? gradesTable(grades, run) : "");
  setText(byId("play-score"), turn ? scoreInWords(turn, run) : "");
}

const restart = (changes) => (mayDropScore() ? newMatch(changes) : showMatch(store.run));
byId("seat").onchange = ({ target }) => restart({ seat: target.selectedIndex });
byId("bot-resolves").onchange = ({ target }) => keepMatch({ ...currentMatch(), resolve: target.checked });
byId("from-the-root").onclick = () => restart({ line: "" });
onSubmit("bet-form", async (form) => {
  if (!(await understood(form))) return;
  if (!isKnown(betField.value)) return complain(byId("play-moves"), "Type the total to bet or raise to.");
  playOn(`r${Number((betField.value * store.run.units.chips).toPrecision(12))}`);
});
store.onChange((run) => store.tab === "play" && whenChanged(byId("play-view"), ownerOf(run), () => (currentMatch() ? showMatch(run) : newMatch())));
