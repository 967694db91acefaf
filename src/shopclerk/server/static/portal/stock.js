// Stock alerts: keeps what is ticked in the page's address, so that it outlasts a tab, a page and a reload.
const ticks = [...document.querySelectorAll('main [name="item"]')];
const field = (kind, tick) => tick.form.elements[`${kind}:${tick.value}`];

function withPicks(address) {
  const url = new URL(address);
  for (const tick of ticks) {
    // A link drops an empty value, and the tick would go with it.
    if (tick.checked) url.searchParams.set(`pick:${tick.value}`, field("units", tick).value.trim() || "0");
    else url.searchParams.delete(`pick:${tick.value}`);
  }
  return url;
}

function keep() {
  for (const link of document.querySelectorAll("main :is(.tabs, .pager) a")) link.href = withPicks(link.href);
  history.replaceState(null, "", withPicks(location.href));
  const next = document.querySelector('.side [name="next"]'); // where the language button leads
  next.value = next.value.split("?")[0] + location.search;
}

// The server counts a row with a number of its own as ticked, so the two must agree.
for (const tick of ticks) {
  const units = field("units", tick);
  units.addEventListener("input", () => {
    tick.checked = !["", "0"].includes(units.value.trim());
    keep();
  });
  tick.addEventListener("input", () => {
    if (!tick.checked) units.value = field("was", tick).value;
    keep();
  });
}
keep();
