// Highlights the words that led here from a search. Sphinx would, but takes every page of this
// theme for the search page. Formulas come first, as a highlight would break their source.
addEventListener("load", async () => {
  if (!new URLSearchParams(location.search).has("highlight")) return;
  await window.MathJax?.startup?.promise;
  localStorage.removeItem("sphinx_highlight_terms"); // the link's words, not a later search's
  SphinxHighlight.highlightSearchWords();
});
