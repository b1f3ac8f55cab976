// Marks whatever is wider than the page, so that the styles can show it and a keyboard scroll it.
{
  const BOXES =
    ".table-box, .pst-scrollable-table-container, .figure-box, div.math, pre, " +
    ":is(p, li):has(> span.math)";

  function mark(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    const scrolls = hidden > 1 && getComputedStyle(box).overflowX !== "visible";
    box.classList.toggle("scrolls", scrolls);
    box.classList.toggle("more-to-the-right", scrolls && box.scrollLeft < hidden - 1);
    if (scrolls) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    const observer = new ResizeObserver((changes) =>
      requestAnimationFrame(() => {
        for (const { target } of changes) mark(target);
      }),
    );
    for (const box of document.querySelectorAll(`.bd-article :is(${BOXES})`)) {
      mark(box);
      observer.observe(box);
      box.addEventListener("scroll", () => mark(box));
    }
  });
}
