// The controls, and their passage to and from a query. Python alone judges the values.

export const $ = (name) => document.getElementById(`lab-${name}`);

/** An element. Children that are strings stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A rule's name, beside its colour. */
export function badge(rule, styles) {
  const swatch = element("span", { className: "lab-swatch" });
  swatch.style.background = styles[rule][0];
  return [swatch, rule];
}

/** Set every control from a query, and from the defaults where it is silent. */
export function fill(setup, query) {
  const names = Object.keys(setup.families);
  const name = names.includes(query.get("family")) ? query.get("family") : names[0];
  const family = setup.families[name];
  if (!$("family").length) menus(setup);
  $("family").value = name;
  const targets = [...$("against").options].map(({ value }) => value);
  $("against").value = targets.includes(query.get("against")) ? query.get("against") : "adaptive";
  complain("");
  const controls = (fields) =>
    Object.entries(fields).map(([key, f]) => number(key, f, query.get(key)));
  $("parameters").replaceChildren(...controls(family.fields));
  $("settings").replaceChildren(...controls(setup.settings));
  const ticked = query.get("rules")?.split(/[, ]+/) ?? family.rules;
  const boxes = [...family.offered, "own"].map((rule) => {
    const checked = rule !== "own" && ticked.includes(rule); // no address starts the reader's code
    const box = element("input", {
      type: "checkbox",
      id: `lab-rule-${rule}`,
      value: rule,
      checked,
    });
    return element("label", { title: setup.rules[rule] }, box, ...badge(rule, setup.styles));
  });
  $("rules").replaceChildren(...boxes);
}

function menus({ families }) {
  const groups = d3.group(Object.keys(families), (name) => families[name].problem);
  for (const [label, names] of groups) {
    const options = names.map((name) => new Option(families[name].title, name));
    $("family").append(element("optgroup", { label }, ...options));
  }
  $("against").append(...[...families.worst_case.offered, "own"].map((r) => new Option(r, r)));
}

/** Show a message under the field of that name, or else above the results. "" hides it. */
export function complain(message, name) {
  $("form").querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  const box = [...$("form").querySelectorAll("input[name]")].find((input) => input.name === name);
  $("refusal").textContent = message;
  if (!box) return $("note").before($("refusal"));
  box.ariaInvalid = true;
  box.after($("refusal"));
  box.closest("details")?.setAttribute("open", "");
}

/** The query that the controls stand for. */
export function read() {
  const ticked = [...$("rules").querySelectorAll(":checked")].map((box) => box.value);
  const rules = ticked.filter((rule) => rule !== "own").join(",");
  return new URLSearchParams([
    ["family", $("family").value],
    ...new FormData($("form")),
    ["rules", rules],
  ]);
}

function number(name, field, typed) {
  const value = typed ?? String(field.default);
  const box = element("input", { id: `lab-${name}`, name, value, autocomplete: "off" });
  const title = [element("code", {}, name), " ", field.label];
  const row = element(
    "div",
    { className: "lab-field" },
    element("label", { htmlFor: box.id }, ...title),
  );
  row.append(...(field.slider ? [slider(box, field)] : []), box);
  return row;
}

/** A slider that steps through round values of `box`, evenly on a logarithmic scale. */
function slider(box, { slider: [low, high], whole, label }) {
  const scale = whole
    ? [...d3.range(0, 12.5, 0.5).map((k) => Math.round(2 ** k)), 1e4, 1e5, 1e6, 1e7, 1e8, 1e9]
    : d3.cross(d3.range(-7, 2), [1, 1.5, 2, 3, 4, 5, 7], (k, m) => Number(`${m}e${k}`));
  const stops = [...new Set(scale)].filter((value) => low <= value && value <= high);
  const range = element("input", {
    type: "range",
    max: stops.length - 1,
    ariaLabel: `Slider for ${label}`,
  });
  const follow = () => {
    range.value = d3.bisectCenter(stops, Number(box.value));
    range.ariaValueText = box.value;
  };
  range.oninput = () => (range.ariaValueText = box.value = stops[range.value]);
  box.oninput = follow;
  follow();
  return range;
}
