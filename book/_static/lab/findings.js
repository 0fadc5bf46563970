// What Python has reported, as a table, figures and sentences.

import * as figures from "./figures.js";
import { $, badge, element } from "./form.js";

const { accuracy, brief } = figures;
const TOLD = ["oracle", "told", "bayes"]; // these know something of the instance

/** Draw all that is known of a run. */
export function draw(shown, setup) {
  $("curves").replaceChildren(curves(shown, setup, $("curves").clientWidth));
  if (!shown.standings) return;
  const { instance, standings } = shown;
  const family = setup.families[new URLSearchParams(shown.query).get("family")];
  $("instance").replaceChildren(figures.instance(instance, $("instance").clientWidth));
  say("about", `${family.about} ${figures.describe(instance)}`);
  const longest = Math.max(10, ...standings.map((found) => ratio(found)?.value ?? 0));
  const rows = d3.sort(standings, ({ r_min }) => r_min?.value);
  $("table").tBodies[0].replaceChildren(...rows.map((found) => row(found, longest, setup.styles)));
  say("found", shown.worst ? `The worst found for ${against(shown)}. ${shown.worst}` : "");
  say("verdict", shown.csv ? verdict(shown) : "");
}

/** The curves, titled with the values that gave them. Before any run, empty axes. */
export function curves({ query, standings = [], instance }, setup, width) {
  const values = new URLSearchParams(query);
  const family = setup.families[values.get("family")];
  const names = [...Object.keys(family?.fields ?? {}), "against", "seed"];
  const stated = names.filter((name) => values.has(name)).map((n) => `${n} = ${values.get(n)}`);
  return figures.curves(standings, {
    styles: setup.styles,
    target: Number(values.get("target") ?? setup.settings.target.default),
    width,
    title: family ? `${family.title}: ${stated.join(", ")}` : "",
    label: instance?.P ? "games of each pair, r" : "samples of each coin, r",
  });
}

/** Beside the editor: what became of the reader's rule. */
export function drawOwn(shown) {
  const own = shown.standings.find(({ rule }) => rule === "own");
  say("code-error", own?.problem ?? "");
  if (!own?.r_min) return say("own-result", "");
  const others = rivals(shown.standings);
  const beaten = others.filter(({ r_min }) => own.r_min.high < r_min.low);
  const ahead = others.filter(({ r_min }) => r_min.high < own.r_min.low);
  const bounds = own.ratio ? [own.ratio] : [own.ratio_at_least, own.ratio_at_most];
  const sentences = [
    `Your rule needs ${brief(own.r_min.value)} samples (${accuracy(own.r_min)}),`,
    `a ratio of ${bounds.map(({ value }) => brief(value)).join(" to ")}.`,
    beaten.length && `It beats ${list(beaten)}.`,
    ahead.length && `It is behind ${list(ahead)}.`,
    against(shown) === "own" && `This is the worst found. ${shown.worst}`,
  ];
  say("own-result", sentences.filter(Boolean).join(" "));
}

/** Set a text only if it is new, so that a screen reader does not repeat it. */
function say(name, text) {
  if ($(name).textContent !== text) $(name).textContent = text;
}

const against = ({ query }) => new URLSearchParams(query).get("against");
const ratio = (found) => found.ratio ?? found.ratio_at_least;
const list = (rules) => new Intl.ListFormat("en").format(rules.map(({ rule }) => rule));

function row(found, longest, styles) {
  const { rule, r_min, problem } = found;
  const name = element("th", { scope: "row" }, ...badge(rule, styles));
  const why = rule === "own" && problem ? "No result: see the message under your code." : problem;
  if (!r_min) return element("tr", {}, name, element("td", { colSpan: 2 }, why || "…"));
  const number = (estimate, words = "") => {
    if (!estimate) return "";
    const small = element("small", {}, accuracy(estimate));
    return element("div", {}, `${words}${brief(estimate.value)} `, small);
  };
  const cell = element(
    "td",
    {},
    number(found.ratio),
    number(found.ratio_at_least, "at least "),
    number(found.ratio_at_most, "at most "),
  );
  if (ratio(found)) {
    const width = `${(100 * ratio(found).value) / longest}%`;
    const bar = cell.appendChild(element("span", { className: "lab-lead" }));
    Object.assign(bar.style, { background: styles[rule][0], width });
  } else cell.append(element("small", {}, "No rule needs fewer samples."));
  return element("tr", {}, name, element("td", {}, number(r_min)), cell);
}

/** The rules with a result that, like the reader's, are told nothing of the instance. */
function rivals(standings) {
  const found = standings.filter(({ rule, r_min }) => r_min && !TOLD.includes(rule));
  return d3.sort(found, ({ r_min }) => r_min.value);
}

function verdict(shown) {
  const ranked = rivals(shown.standings);
  const leaders = ranked.filter(({ r_min }) => r_min.low <= ranked[0].r_min.high);
  const close = leaders.length > 1 ? ", too close to call" : "";
  const sentences = [
    ranked.length > 1 && `Fewest samples${close}: ${list(leaders)}.`,
    `For scale, √n is ${brief(Math.sqrt(shown.instance.n))}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
