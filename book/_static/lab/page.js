// The lab page: controls in, runs out, and whatever Python reports drawn as it comes.

import { Engine } from "./engine.js";
import * as findings from "./findings.js";
import { $, complain, element, fill, read } from "./form.js";

const DRAFT = "topk-lab-rule";
const EXAMPLE = `@tk.additive  # add up the scores
def my_rule(x, y, r):
    # a fair coin's z has variance 1
    z = (x - y) / np.sqrt(r / 2)
    return z + z**3 / 4
`;

const here = (path) => new URL(path, import.meta.url);
const setup = await (await fetch(here("setup.json"), { cache: "no-cache" })).json();
const lab = document.getElementById("lab");
const engine = new Engine(setup.runtime);

let shown = {}; // all that Python has said of the run on display
let current = false; // whether that run is the one that the controls and the code now describe
let entered = ""; // the reader's code in the latest run, if it has any
let frame; // the timer of the next redraw

const searching = () => $("family").value === "worst_case";

/** Measure what the controls say, with the code that is in the box now. */
function run() {
  if (searching()) $(`rule-${$("against").value}`).checked = true;
  $("note").textContent = "";
  begin(read(), $("rule-own").checked ? $("code").value || "\n" : "");
}

function begin(query, code) {
  const fresh = {};
  entered = code;
  outdate();
  engine.run(String(query), code, ({ news, detail, print, crash, idle }) => {
    if (print) $("printed").append(print);
    if (detail) report("running", `${fresh.doing}: ${detail.split(": ").pop()}`, fresh.progress);
    if (crash) fail(`${crash}. Press Run to try again.`);
    if (idle && lab.dataset.state === "running") stop(); // the reader's code interrupted itself
    if (!news) return;
    if (news.refusal) return fail(news.refusal, news.field ?? news.refusal.match(/^\w*/)[0]);
    if (news.query) history.replaceState(null, "", `?${news.query}${location.hash}`);
    Object.assign(fresh, news);
    if (news.doing) report("running", `${news.doing}…`, news.progress);
    if (!news.standings) return;
    shown = fresh;
    current = true;
    if (!news.csv) return redraw();
    draw();
    report("done", "Done.", 1);
  });
  report("running", engine.loading ? "Loading Python, about 20 MB the first time…" : "Starting…");
}

/** Take away, or grey out, all that belongs to the last run. */
function outdate() {
  for (const name of ["printed", "copied", "code-error", "own-result"]) $(name).textContent = "";
  complain("");
  grey();
}

function grey() {
  current = false;
  lab.classList.add("lab-stale");
}

function stop() {
  engine.stop();
  report("stopped", "Stopped. Press Run to start again.", 0);
}

function fail(message, field) {
  if (field === "code") $("code-error").textContent = message;
  else if (entered) $("own-result").textContent = message;
  complain(message, field);
  grey();
  report("refused", "Nothing is running.", 0);
}

function report(state, text, progress) {
  const running = state === "running";
  lab.dataset.state = state;
  for (const bar of lab.querySelectorAll(".lab-bar")) {
    const [start, halt] = bar.querySelectorAll("button");
    bar.querySelector(".lab-status").textContent = text;
    if (progress === undefined) bar.querySelector("progress").removeAttribute("value");
    else bar.querySelector("progress").value = progress;
    if (!running && document.activeElement === halt) start.focus();
    halt.disabled = !running;
  }
  for (const name of ["link", "svg", "csv", "py"]) $(name).disabled = state !== "done";
  $("promise").hidden = !entered;
  $("python").textContent =
    state === "done" ? shown.python : "# The lines appear when a run has finished.";
}

function redraw() {
  frame ??= setTimeout(draw, 120);
}

function draw() {
  clearTimeout(frame);
  frame = null;
  findings.draw(shown, setup);
  if (!current) return;
  lab.classList.remove("lab-stale");
  findings.drawOwn(shown);
}

function runOwn() {
  $("rule-own").checked = true;
  run();
}

/** Go to a family, keeping the named values and the reader's rule. */
function choose(family, names) {
  const own = $("rule-own").checked;
  const kept = [...read()].filter(([name]) => name in setup.settings || names.includes(name));
  fill(setup, new URLSearchParams([["family", family], ...kept]));
  $("rule-own").checked = own;
  run();
}

function search(rule) {
  $("against").value = rule;
  choose("worst_case", ["against", "n", "rules"]);
}

function change({ target }) {
  if (target === $("family")) choose(target.value, ["against"]);
  else if (target !== $("against") || searching()) run();
}

/** A result is never left standing beside code that did not give it. */
function edited() {
  draft($("code").value);
  if (!entered) return;
  const error = $("code-error").textContent; // still wanted, while it is being mended
  entered = "";
  engine.stop();
  outdate();
  $("code-error").textContent = error;
  report("stopped", "The code has changed. Press Run.", 0);
}

function keyed(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) return runOwn();
  const line = $("code").value.slice(0, $("code").selectionStart).split("\n").pop();
  const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
  document.execCommand("insertText", false, `\n${indent}`); // this way it can be undone
}

/** The draft outlives a reload, unless the browser forbids storage. */
function draft(text) {
  try {
    return text === undefined ? localStorage.getItem(DRAFT) : localStorage.setItem(DRAFT, text);
  } catch {
    return null;
  }
}

function save(extension, text) {
  const href = URL.createObjectURL(new Blob([text]));
  element("a", { href, download: `topk_lab.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function copyLink() {
  const warning = entered ? " Your own rule is not part of it." : "";
  try {
    await navigator.clipboard.writeText(location.href);
    $("copied").textContent = `Copied.${warning}`;
  } catch {
    $("copied").textContent = `Copy it from the address bar.${warning}`;
  }
}

/** What a reader should know about an address that the lab does not follow to the letter. */
function remarks(query) {
  const known = [...read().keys(), "version"];
  const unknown = [...query.keys()].filter((name) => !known.includes(name));
  const version = query.get("version") ?? setup.version;
  return (
    (unknown.length ? `Ignored in the address: ${unknown.join(", ")}. ` : "") +
    (version === setup.version
      ? ""
      : `This link was made with version ${version} and the lab is ${setup.version}, so numbers may differ.`)
  );
}

export async function start() {
  if (!setup.runtime) throw new Error("this copy of the book was built without npm");
  for (const name of ["d3", "@observablehq/plot"]) {
    await import(here(setup.runtime[name])); // each sets a global: d3, then Plot
  }
  const query = new URLSearchParams(location.search);
  fill(setup, query);
  lab.hidden = false;
  $("code").value = draft() || EXAMPLE;
  $("note").textContent = remarks(query);
  $("form").onchange = change;
  $("form").onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  $("code").onkeydown = keyed;
  $("code").oninput = edited;
  const clicks = {
    stop,
    "stop-own": stop,
    "run-own": runOwn,
    worst: () => search($("against").value),
    "worst-own": () => search("own"),
    link: copyLink,
    svg: () =>
      save("svg", new XMLSerializer().serializeToString(findings.curves(shown, setup, 720))),
    csv: () => save("csv", shown.csv),
    py: () => save("py", shown.python),
  };
  for (const [name, act] of Object.entries(clicks)) $(name).onclick = act;
  new ResizeObserver(redraw).observe($("rules"));
  begin(query, "");
  draw();
}
