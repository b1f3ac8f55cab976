// Shows the passage that a link names: opens its folds, and marks the words that a search found.
const WORD = /[\p{L}\p{N}]+/gu;

function markWords(element, words) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    if (text.parentElement.closest(".math, textarea")) continue;
    for (const { 0: word, index } of [...text.data.matchAll(WORD)].reverse()) {
      if (!words.includes(word.toLowerCase())) continue;
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      range.surroundContents(document.createElement("mark"));
    }
  }
}

addEventListener("load", async () => {
  const words = new URLSearchParams(location.search).get("found")?.split(" ");
  const passage = document.querySelector(":target");
  if (!words || !passage) return;
  for (const fold of document.querySelectorAll("details:has(:target)")) fold.open = true;
  await window.MathJax?.startup?.promise; // formulas change the height of everything above
  markWords(passage, words);
  const match = passage.querySelector("mark") ?? passage;
  match.scrollIntoView({ block: "center", behavior: "instant" });
});
