// The figures, as SVG elements that stand alone, legend included.

// The book's matplotlib markers, by the nearest of Plot's symbols.
const SYMBOLS = {
  "^": "triangle",
  s: "square",
  D: "diamond",
  P: "cross",
  v: "wye",
  "*": "star",
  x: "times",
  X: "asterisk",
  h: "hexagon",
};
const STYLE = { fontSize: "12px", color: "#222", background: "white" };
const KEY_WIDTH = 90;
const KEY_HEIGHT = 18;

export function brief(value) {
  return value > 1e9 || (0 < value && value < 1e-4)
    ? d3.format(".2~e")(value)
    : d3.format(value >= 100 ? ",.0f" : ".3~r")(value);
}

/** How a number was found, and how far off it may be. */
export function accuracy({ value, low, high, kind }, format = brief) {
  if (kind === "simulated") return `simulated, ${format(low)} to ${format(high)}`;
  const error = Math.max(high - value, value - low) / value;
  return error > 0 ? `${kind}, ±${d3.format(".1~p")(error)}` : kind;
}

/** Success against r for each rule, with a tick under each r_min that is known. */
export function curves(standings, { styles, target, width, title, label }) {
  const color = (rule) => styles[rule][0];
  const drawn = standings.filter(({ curve }) => curve.length);
  const points = drawn.flatMap(({ rule, curve }) => curve.map((point) => ({ rule, ...point })));
  const columns = Math.floor((width - 20) / KEY_WIDTH);
  const keys = 8 + KEY_HEIGHT * Math.ceil(drawn.length / columns);
  const top = keys + (width < 520 ? 44 : 32); // room for the title, on two lines if need be
  const floor =
    Math.min(0.5, ...points.map(({ value }) => Math.floor(value * 10 + 0.5) / 10)) - 0.03;
  const [least, most] = points.length ? d3.extent(points, ({ r }) => r) : [1, 1000];
  const decades = d3.range(Math.ceil(Math.log10(least)), Math.log10(most) + 0.01);
  const every = Math.ceil((decades.length * 55) / width);
  const ticks = decades.length > 1 ? decades.filter((k) => k % every === 0).map((k) => 10 ** k) : 4;
  const marks = drawn.flatMap(({ rule, curve, r_min }, i) => {
    const stroke = color(rule);
    const symbol = SYMBOLS[styles[rule][1]] ?? "circle";
    const key = { frameAnchor: "top-left", dy: 4 - keys + KEY_HEIGHT * Math.floor(i / columns) };
    const dx = KEY_WIDTH * (i % columns) - 32;
    return [
      Plot.areaY(curve, {
        x: "r",
        y1: "low",
        y2: "high",
        fill: stroke,
        fillOpacity: 0.18,
        clip: true,
      }),
      Plot.line(curve, { x: "r", y: "value", stroke }),
      Plot.dot(curve, { x: "r", y: "value", fill: stroke, stroke, symbol, r: 1.8, strokeWidth: 1 }),
      r_min && Plot.ruleX([r_min.value], { y1: floor, y2: target, stroke, strokeDasharray: "2 3" }),
      Plot.dot([0], { ...key, dx, fill: stroke, stroke, symbol, r: 3.5 }),
      Plot.text([rule], { ...key, dx: dx + 10, lineAnchor: "middle" }),
    ];
  });
  const chance = d3.format(".3f");
  const tip = (p) => `${p.rule} at r = ${brief(p.r)}\n${chance(p.value)} (${accuracy(p, chance)})`;
  return Plot.plot({
    width,
    height: top + Math.min(310, 0.8 * width),
    marginTop: top,
    marginLeft: 50,
    marginBottom: 42,
    style: STYLE,
    ariaLabel:
      "Each rule's probability of success against r. The table gives where each reaches the target.",
    x: {
      type: "log",
      domain: [least, Math.max(most, 2 * least)],
      ticks,
      tickFormat: power,
      label,
      labelAnchor: "center",
      labelOffset: 35,
      labelArrow: false,
      grid: true,
    },
    y: {
      domain: [floor, 1],
      ticks: 5,
      label: "probability of success",
      labelAnchor: "center",
      labelArrow: false,
      grid: true,
    },
    marks: [
      Plot.text([title], {
        frameAnchor: "top-left",
        dx: -42,
        dy: 8 - top,
        fontWeight: 600,
        lineWidth: width / 16,
      }),
      Plot.ruleY([target], { strokeOpacity: 0.6, strokeDasharray: "6 3" }),
      Plot.text(["target"], { y: target, frameAnchor: "right", dy: 9, fillOpacity: 0.8 }),
      ...marks,
      Plot.tip(points, Plot.pointer({ x: "r", y: "value", title: tip })),
    ],
  });
}

function power(r) {
  const raised = (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit];
  const exponent = Math.log10(r);
  return r >= 1e5 && Number.isInteger(exponent)
    ? `10${String(exponent).replace(/\d/g, raised)}`
    : brief(r);
}

/** An instance in words, since a small gap is too thin to see. */
export function describe({ P, k, p, q, repeats, n, bits }) {
  if (P) return `The rows of items ${k} and ${k + 1} differ by ${brief(bits)} bits of information.`;
  const gaps = p.map((better, i) => (repeats[i] ? better - q[i] : 0));
  const differing = d3.sum(repeats, (count, i) => (gaps[i] > 0 ? count : 0));
  return (
    `The better row p exceeds q in ${brief(differing)} of ${brief(n)} coordinates,` +
    ` by up to ${brief(d3.max(gaps))}. The information is ${brief(bits)} bits.`
  );
}

export function instance(found, width) {
  return found.P ? matrix(found, width) : rows(found, width);
}

/** The chance that each item beats each other, with lines under and beside the top k. */
function matrix({ P, k, n }, width) {
  const top = d3.max(P.flat());
  const axis = { domain: [0.5, n + 0.5], ticks: [...new Set([1, k, n])], tickFormat: "d" };
  const side = Math.min(width, 300);
  const key = (text, fill, frameAnchor) =>
    Plot.text([text], { frameAnchor, dy: 18, lineAnchor: "bottom", fill, fontWeight: 600 });
  return Plot.plot({
    width: side,
    height: side + 10,
    marginTop: 36,
    marginLeft: 42,
    marginRight: 12,
    marginBottom: 28,
    style: STYLE,
    ariaLabel: "The matrix of the chance that each item beats each other, best item first.",
    x: { ...axis, axis: "top", label: "against item", labelAnchor: "center", labelArrow: false },
    y: { ...axis, reverse: true, label: "item", labelAnchor: "center", labelArrow: false },
    color: { type: "linear", domain: [1 - top, 0.5, top], range: ["#A8394C", "white", "#332288"] },
    marks: [
      Plot.raster(P.flat(), {
        width: n,
        height: n,
        x1: 0.5,
        x2: n + 0.5,
        y1: 0.5,
        y2: n + 0.5,
        imageRendering: "pixelated",
      }),
      Plot.ruleX([k + 0.5], { stroke: "#DDCC77", strokeWidth: 2 }),
      Plot.ruleY([k + 0.5], { stroke: "#DDCC77", strokeWidth: 2 }),
      Plot.frame(),
      key(`■ wins ${d3.format(".2~%")(1 - top)}`, "#A8394C", "bottom-left"),
      key(`■ wins ${d3.format(".2~%")(top)}`, "#332288", "bottom-right"),
    ],
  });
}

/** The rates p and q of every coordinate. */
function rows({ p, q, repeats, n }, width) {
  const ends = d3.cumsum(repeats);
  const runs = p
    .map((_, i) => ({ p: p[i], q: q[i], x1: ends[i] - repeats[i] + 0.5, x2: ends[i] + 0.5 }))
    .filter((run) => run.x1 < run.x2);
  const gaps = runs.filter((run) => run.p > run.q);
  // A logarithmic axis widens the first few coordinates, where they alone differ.
  const axis =
    gaps.at(-1).x2 < n / 8
      ? {
          type: "log",
          label: "coordinate (log scale)",
          ticks: d3
            .ticks(0, Math.log10(n), Math.min(3, Math.floor(Math.log10(n))))
            .filter(Number.isInteger)
            .map((k) => 10 ** k),
        }
      : { label: "coordinate", ticks: Math.min(n - 1, 3) };
  const row = (y, stroke, more) =>
    Plot.line(
      runs.flatMap((run) => [
        [run.x1, run[y]],
        [run.x2, run[y]],
      ]),
      { stroke, strokeWidth: 2, ...more },
    );
  const key = (text, fill, dx) =>
    Plot.text([text], { frameAnchor: "top-right", dx, dy: -23, fill, fontWeight: 600 });
  return Plot.plot({
    width,
    height: 150,
    marginTop: 26,
    marginLeft: 52,
    marginRight: 12,
    marginBottom: 36,
    inset: 6,
    style: STYLE,
    ariaLabel: "The probabilities p and q of each coordinate, as described below.",
    x: { ...axis, labelAnchor: "center", labelOffset: 32, labelArrow: false, tickFormat: power },
    y: { label: "probability of a 1", labelArrow: false, ticks: 3, nice: true },
    marks: [
      Plot.rect(gaps, { x1: "x1", x2: "x2", y1: "q", y2: "p", fill: "#DDCC77" }),
      row("p", "#332288"),
      row("q", "#CC6677", { strokeDasharray: "4 3" }),
      key("— p", "#332288", -36),
      key("- - q", "#A8394C", 0),
    ],
  });
}
