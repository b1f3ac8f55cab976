// Finds the passages that hold a query's words, in any form with the same stem.
// Sphinx's search and Pagefind also match parts of words: "earlier" for "early stopping".
{
  const EXCERPT_BEFORE = 70;
  const EXCERPT_AFTER = 170;
  const PASSAGES_A_SECTION = 2;
  const CODE = ["pre", "div"]; // the tags of listings and of blocks that run
  const FILLERS = [...stopwords, ..."why how what which when do does can i my".split(" ")];

  const stemmer = new Stemmer();
  const stems = new Map();
  const stem = (word) => stems.get(word) ?? stems.set(word, stemmer.stemWord(word)).get(word);
  const wordsOf = (text) => text.toLowerCase().match(WORD) ?? [];
  const sameStem = (word, term) => stem(word) === stem(term);
  const sameStart = (word, term) => word.startsWith(term);

  /** Where the query stands in a text just as it was typed, or −1. */
  function exactly(query, text) {
    const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return text.search(new RegExp(`(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`, "iu"));
  }

  /** The sections whose passages hold the most terms, best first. A term may be in a heading. */
  function search(query, terms, matches) {
    const termsIn = (words) => terms.filter((term) => words.some((word) => matches(word, term)));
    const share = (text) => termsIn(wordsOf(text)).length / terms.length;
    const sections = SECTIONS.map(({ page, title, passages }) => {
      const heading = passages[0][2];
      const hits = passages.flatMap(([anchor, tag, text, names]) => {
        const words = wordsOf(text).filter((word) => terms.some((term) => matches(word, term)));
        if (!words.length) return [];
        const held = termsIn([...words, ...wordsOf(`${title} ${heading}`)]).length;
        const wording = 6 * (exactly(query, text) >= 0) + 3 * share(text);
        const capitals = query !== query.toLowerCase() && text.includes(query); // MAP is not "map"
        const defines = names.includes(query.toLowerCase());
        const score = wording + 3 * capitals + 3 * defines - 2 * CODE.includes(tag);
        return [{ anchor, text, words, held, score }];
      });
      return { page, title, heading, hits };
    });
    const most = Math.max(0, ...sections.flatMap(({ hits }) => hits.map(({ held }) => held)));
    const byScore = (one, other) => other.score - one.score;
    const results = sections.flatMap((section) => {
      const hits = section.hits.filter(({ held }) => held === most).sort(byScore);
      if (!hits.length) return [];
      const subject = 2 * share(section.title) + share(section.heading) + Math.log(hits.length) / 2;
      return [{ ...section, hits, score: hits[0].score + subject }];
    });
    return { most, results: results.sort(byScore) };
  }

  function excerpt(query, { text, words }) {
    const places = [query, words[0]].map((sought) => exactly(sought, text));
    const at = places.find((place) => place >= 0) ?? 0;
    const start = at > EXCERPT_BEFORE ? text.lastIndexOf(" ", at - EXCERPT_BEFORE) + 1 : 0;
    const end = text.indexOf(" ", at + EXCERPT_AFTER);
    return (start ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
  }

  function show(query, { page, title, heading, hits }) {
    const item = document.createElement("li");
    const link = (hit, textContent, className) => {
      const found = new URLSearchParams({ found: [...new Set(hit.words)].join(" ") });
      const href = `${page}.html?${found}#${hit.anchor}`;
      return item.appendChild(
        Object.assign(document.createElement("a"), { href, textContent, className }),
      );
    };
    link(hits[0], title === heading ? title : `${title} › ${heading}`, "place");
    for (const hit of hits.filter(({ text }) => text !== heading).slice(0, PASSAGES_A_SECTION)) {
      markWords(link(hit, excerpt(query, hit), "excerpt"), hit.words);
    }
    return item;
  }

  const typed = new URLSearchParams(location.search).get("q") ?? "";
  const query = typed.replace(/["“”]/g, "").trim().replace(/\s+/g, " ");
  const words = [...new Set(wordsOf(query))];
  const telling = words.filter((word) => !FILLERS.includes(word));
  const terms = telling.length ? telling : words;
  const field = document.querySelector(".bd-search-container input");
  field.value = typed;
  if (query) {
    let found = search(query, terms, sameStem);
    if (!found.most) found = search(query, terms, sameStart); // as in "calib"
    const { most, results } = found;
    const count = `${results.length} ${results.length === 1 ? "result" : "results"}.`;
    const partly = most && most < terms.length ? " None has all of your words." : "";
    document.getElementById("search-count").textContent = count + partly;
    document.getElementById("search-hits").append(...results.map((each) => show(query, each)));
  } else field.focus();
}
