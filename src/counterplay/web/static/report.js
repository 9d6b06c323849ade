// The offline report: the view, on the data in REPORT.

new View({
  regret: () => REPORT.regret,
  position: (_run, words) =>
    REPORT.positions.find((position) => `${position.words}` === `${words}`) ??
    { words, options: [], player: null, grid: {}, hands: {}, note: "A report holds only the first decisions. Use counterplay show for the rest." },
  strategy(_run, search, start) {
    const { rows, total } = REPORT.strategy;
    const found = rows.filter((row) => row.name.toLowerCase().includes(search.toLowerCase()));
    return { rows: found.slice(start, start + PAGE_ROWS), total: found.length, searched: total > rows.length ? rows.length : null };
  },
}).show(REPORT.state);
