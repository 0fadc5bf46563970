// The book's search, in the place of Sphinx's. PLACES is written by topk_cli/site/search.py;
// Stemmer and stopwords are Sphinx's.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  const output = document.getElementById("search-results");
  const query = new URLSearchParams(location.search).get("q")?.trim();
  if (!output || !query) return;

  const MOST_SHOWN = 40;
  const EXCERPT_WORDS = 40;
  const FORMULA = /\\\(.*?\\\)/g;
  const WORD_OR_FORMULA = /(?:\\\(.*?\\\)|\S)+/g;
  const NUMBERED = /^(?:([a-z]+)\.?\s*|(§)\s*)?(\d+(?:\.\d+)?)\.?$/;
  const SHORT_FOR = { thm: "theorem", "§": "section", defn: "definition" };

  const stemmer = new Stemmer();
  const words = (text) =>
    text.replace(FORMULA, " ").toLowerCase().match(/\d+(?:\.\d+)*|\p{L}+/gu) ?? [];
  const telling = words(query).filter((word) => !stopwords.includes(word));
  const terms = (telling.length ? telling : words(query)).map((word) => ({
    word,
    stem: stemmer.stemWord(word),
  }));

  // A word matches its other forms, and the longer words that it begins.
  const matches = (word, term) =>
    word === term.word ||
    (/^\p{L}{3}/u.test(term.word) &&
      word.startsWith(term.word.slice(0, 3)) &&
      (word.startsWith(term.word) || stemmer.stemWord(word) === term.stem));
  function termsIn(text) {
    const own = words(text);
    return terms.filter((term) => own.some((word) => matches(word, term))).length;
  }

  // "Lemma 5.5", "thm 3.2" or "5.5": the paper's statement, the book's, and then any mention.
  function scoreByNumber([, word, sign, digits]) {
    const kind = SHORT_FOR[word ?? sign] ?? word ?? "";
    const name = new RegExp(`\\b${kind}[a-z]* ${digits.replace(".", "\\.")}(?!\\.?\\d)`, "i");
    return (place) =>
      4 * name.test(place.paper) +
      2 * name.test(place.number) +
      place.paragraphs.some((text) => name.test(text));
  }

  // Every term must be there. A title counts for more than the text, and a page's title for most.
  function scoreByWords(place) {
    const title = `${place.number} ${place.title}`;
    if (!terms.length || termsIn([title, ...place.paragraphs].join(" ")) < terms.length) return 0;
    const together = place.paragraphs.filter((text) => termsIn(text) === terms.length).length;
    const inTitle = termsIn(title) === terms.length;
    const isTitle = words(place.title).join() === words(query).join();
    return 1 + Math.min(together, 5) + (place.page ? 10 : 20) * inTitle + 100 * isTitle;
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // Some words of the best paragraph. A formula is never cut, so that it can be typeset.
  function excerpt({ paragraphs }) {
    const best = paragraphs.reduce((a, b) => (termsIn(b) > termsIn(a) ? b : a), paragraphs[0] ?? "");
    const all = best.match(WORD_OR_FORMULA) ?? [];
    const start = Math.max(0, Math.min(all.findIndex(termsIn) - 10, all.length - EXCERPT_WORDS));
    const shown = all.slice(start, start + EXCERPT_WORDS);
    return [
      start ? "… " : "",
      ...shown.flatMap((word) => [termsIn(word) ? element("mark", {}, word) : word, " "]),
      start + shown.length < all.length || /[\p{L},:]$/u.test(best) ? "…" : "",
    ];
  }

  function result(place) {
    const name = [place.number, place.title].filter(Boolean).join(": ");
    const where = [place.paper && `In the paper: ${place.paper}`, place.page].filter(Boolean);
    return element(
      "li",
      {},
      element("a", { href: place.address }, name),
      element("div", { className: "where" }, where.join(" · ")),
      element("p", { className: "context" }, ...excerpt(place)),
    );
  }

  function find(score) {
    const scored = PLACES.map((place) => [score(place), place]).filter(([points]) => points);
    return scored.sort(([a], [b]) => b - a).map(([, place]) => place);
  }

  const numbered = query.toLowerCase().match(NUMBERED);
  const byNumber = numbered ? find(scoreByNumber(numbered)) : [];
  const found = byNumber.length ? byNumber : find(scoreByWords);
  const shown = found.slice(0, MOST_SHOWN);
  const count = shown.length < found.length ? `The best ${shown.length} of ${found.length}` : shown.length;
  const summary = found.length ? `${count} found.` : "Nothing in the book matches.";
  output.append(
    element("p", { className: "search-summary", role: "status" }, summary),
    element("ul", { className: "search" }, ...shown.map(result)),
  );
  for (const field of document.querySelectorAll("input[name=q]")) field.value = query;
  window.MathJax?.startup?.promise.then(() => MathJax.typesetPromise([output]));
});
