// What the pages need on a narrow screen, beyond book.css.
"use strict";

document.addEventListener("DOMContentLoaded", async () => {
  // A table of prose can be stacked, each cell under its heading. A table of numbers scrolls.
  const LONGEST_NUMBER = 40; // characters, with an interval
  for (const table of document.querySelectorAll("article table.table:has(thead)")) {
    const cells = [...table.querySelectorAll("td")];
    const isWordy = (cell) => cell.textContent.length > LONGEST_NUMBER;
    if (!table.closest(".parameters") && !cells.some(isWordy)) continue;
    table.classList.add("stacks");
    for (const cell of cells.filter((cell) => cell.cellIndex && cell.textContent.trim())) {
      const heading = Object.assign(document.createElement("div"), { className: "heading" });
      heading.append(...table.tHead.rows[0].cells[cell.cellIndex].cloneNode(true).childNodes);
      cell.prepend(heading);
    }
  }

  // A link within the page loads nothing, so the theme would leave its drawer over the text.
  for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
    drawer.addEventListener("click", (event) => event.target.closest("a[href]") && drawer.close());
  }

  // Whatever is cut off says so, and a keyboard can scroll it.
  function cue(box) {
    if (box.matches(".scrolls")) box.classList.remove("scrolls"); // the cue can change the measure
    if (box.scrollWidth <= box.clientWidth + 1 || getComputedStyle(box).overflowX !== "auto") return;
    box.classList.add("scrolls");
    box.tabIndex = 0;
    box.onscroll = () =>
      box.classList.toggle("at-end", box.scrollLeft + box.clientWidth >= box.scrollWidth - 1);
  }
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => cue(target)));
  for (const box of document.querySelectorAll("article :is(div, pre, mjx-container)")) {
    resized.observe(box);
  }
});
