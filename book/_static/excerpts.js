// Puts an excerpt under each search result, and points its link at the words found.
{
  const BEFORE = 80;
  const AFTER = 160;
  const pages = JSON.parse(document.getElementById("paragraphs").textContent);
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const words = splitQuery(query.toLowerCase()).filter((word) => !stopwords.includes(word));
  // Sphinx matches stems, so a page may hold only another form of the word.
  const stems = words.map((word) => new Stemmer().stemWord(word));

  const found = (text) =>
    words.flatMap((word, i) =>
      [word, stems[i]].filter((form) => text.toLowerCase().includes(form)).slice(0, 1),
    );
  // More of the words is better, and then a sentence is better than a table's cell.
  const merit = ({ text }) => 2 * found(text).length + (text.length > BEFORE);

  function addExcerpt(item) {
    const link = item.querySelector("a");
    const url = new URL(link.href);
    const paragraphs = pages[link.getAttribute("href").split(".html")[0]];
    const section = paragraphs.filter(({ anchor }) => `#${anchor}` === url.hash);
    const candidates = url.hash ? section : paragraphs;
    const [best] = candidates.sort((one, other) => merit(other) - merit(one));
    const terms = found(best?.text ?? "");
    if (terms.length) url.hash = best.anchor;
    url.searchParams.set("highlight", (terms.length ? terms : words).join(" "));
    link.href = url;
    if (!best) return;

    const { text } = best;
    const at = terms.length ? text.toLowerCase().indexOf(terms[0]) : 0;
    const start = at > BEFORE ? text.lastIndexOf(" ", at - BEFORE) + 1 : 0;
    const end = text.indexOf(" ", at + AFTER);
    const excerpt = item.appendChild(document.createElement("p"));
    excerpt.className = "context";
    excerpt.append(start ? "… " : "", end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
    for (const term of terms) _highlightText(excerpt, term, "highlighted");
  }

  new MutationObserver((changes) => {
    for (const node of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
      if (node.nodeName === "LI") addExcerpt(node);
    }
  }).observe(document.getElementById("search-results"), { childList: true, subtree: true });
}
