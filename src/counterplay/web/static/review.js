// Reviewing hand histories: the files, the totals and the costliest decisions.

const IN_BB = { chips: 1, chip_name: "bb", values: 1, value_name: "bb" };
const firstDecision = () => Math.max(parseInt(store.view.decisions) || 0, 0);
const reviewQuestion = (path, query) => store.tab === "review" && store.server.review.done && [path, { ...query, version: store.server.review.version }];

// One file that is refused does not hold up the others.
async function addHands(files) {
  const refusals = [];
  for (const file of files) {
    const state = await request(`review/hands?${new URLSearchParams({ name: file.name })}`, file);
    if (state.error) refusals.push(`${file.name}: ${state.error}`);
    else store.receive(state);
  }
  complain(byId("hand-drop"), refusals.join(" "));
}

function totalsTable(rows, by) {
  const cells = rows.map((row) => [row[by], whole(row.decisions), fixed(row.loss, 2), whole(row.mistakes), fixed(row.loss_in_mistakes, 2)]);
  return table([by === "street" ? "Street" : "Position", "Decisions", "Lost, bb", "Mistakes", "Lost in those"], cells);
}

function showReview(review) {
  const first = firstDecision();
  const replay = (index) => () => {
    store.go({ decision: String(first + index), step: "" });
    byId("replay-panel").scrollIntoView({ block: "nearest" });
  };
  const rows = review.decisions.map((row, index) => [
    button(`decision ${index}`, replay(index), { class: "link", "aria-pressed": store.view.decision === String(first + index) }, row.hand),
    cardsOf(row.cards), `${row.position}, ${row.street}`, actionName(row.action, IN_BB), actionName(row.best, IN_BB), fixed(row.loss, 2),
    row.mistake ? "a mistake" : "within the error",
  ]);
  setText(byId("review-subject"), `${review.subject}: ${review.coverage}. Lost in those, over ${counted(review.hands, "hand")}: ${fixed(review.loss, 2)} bb.`);
  refill(byId("decisions"), table(["Hand", "Cards", "Where", "Played", "Best", "Lost, bb", "Grade"], rows));
  byId("review-totals").replaceChildren(totalsTable(review.by_street, "street"), totalsTable(review.by_position, "position"));
  const turn = (name, to, possible) => button(name, () => possible && store.go({ decisions: String(to) }), { "aria-disabled": !possible }, name);
  refill(byId("decision-pages"), turn("Previous", Math.max(first - review.page_rows, 0), first > 0),
    muted(rows.length ? `${whole(first + 1)}–${whole(first + rows.length)} of ${whole(review.total)}` : "None"),
    turn("Next", first + review.page_rows, first + rows.length < review.total));
  byId("skipped").hidden = !review.skipped_total;
  setText(byId("skipped-count"), `${whole(review.skipped_total)} left out${review.skipped_total > review.skipped.length ? `, of which these are the first ${review.skipped.length}` : ""}`);
  byId("skipped-hands").replaceChildren(table(["Hand", "File", "Why"], review.skipped.map(({ hand, source, reason }) => [hand, source, reason])));
}

store.onChange((run) => {
  if (store.tab !== "review") return;
  const { files, hands, unread } = store.server.review;
  setText(byId("hands-held"), files ? `${counted(hands, "hand")} from ${counted(files, "file")}${unread ? `, and ${whole(unread)} that cannot be read` : ""}.` : "No hands yet.");
  setText(byId("review-by"), run.seated ? `Ranges and menus come from ${run.game}.` : "A review needs a run before the flop. Open one, or solve one in the Spot editor.");
});

const leaveReplay = () => store.go({ decision: "", step: "", decisions: "0" });
new Inquiry("review-panel", () => reviewQuestion("review", { start: firstDecision() }), showReview, leaveReplay);

Object.assign(byId("review-view"), {
  ondragover: (event) => event.preventDefault(),
  ondrop(event) {
    event.preventDefault();
    addHands([...event.dataTransfer.files]);
  },
});
byId("pick-hands").onclick = () => byId("hand-files").click();
byId("hand-files").onchange = async ({ target }) => {
  await addHands([...target.files]);
  target.value = "";
};
byId("clear-hands").onclick = () => store.server.review.files && confirm("This discards the hands and their review. Go on?") && send(byId("hand-drop"), "review/clear");
onSubmit("review-form", async (form) => (await send(form, `runs/${store.run.id}/review`, { hero: byId("hero").value.trim() })) && leaveReplay());
