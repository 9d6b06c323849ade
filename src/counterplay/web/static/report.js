// The offline report: the view, on the data in REPORT.

new View({
  regret: () => REPORT.regret,
  strategy(_run, search, start) {
    const { rows, total } = REPORT.strategy;
    const found = rows.filter((row) => row.name.toLowerCase().includes(search.toLowerCase()));
    return { rows: found.slice(start, start + PAGE_ROWS), total: found.length, searched: total > rows.length ? rows.length : null };
  },
}).show(REPORT.state);
