// Makes a textarea fit for Python. Its text is transparent, over a coloured and numbered copy.
// Tab is left alone, so it moves the focus as it does anywhere else.
window.makeEditor = (textarea) => {
  // The groups are named after Pygments's classes, which the theme colours.
  const TOKEN = new RegExp(
    [
      /(?<c1>#.*)/,
      /(?<s2>""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/,
      /(?<k>\b(?:and|as|assert|break|class|continue|def|elif|else|for|from|if|import)\b)/,
      /(?<kc>\b(?:in|is|lambda|not|or|pass|return|while|with|False|None|True)\b)/,
      /(?<mi>\b\d[\d_]*(?:\.\d*)?(?:e-?\d+)?)/,
      /\w+|./,
    ]
      .map((part) => part.source)
      .join("|"),
    "gu",
  );
  const copy = document.createElement("div");
  copy.className = "highlight";
  copy.setAttribute("aria-hidden", "true");
  textarea.before(copy);

  function coloured(match) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    if (!kind) return match[0];
    const span = document.createElement("span");
    return Object.assign(span, { className: kind, textContent: match[0] });
  }

  function paint() {
    const lines = textarea.value.split("\n").map((text) => {
      const line = document.createElement("div");
      for (const match of text.matchAll(TOKEN)) line.append(coloured(match));
      line.normalize();
      return line;
    });
    copy.replaceChildren(...lines);
  }

  // Unlike setting the value, this can be undone.
  const type = (text) => document.execCommand("insertText", false, text);

  textarea.addEventListener("input", paint);
  textarea.addEventListener("beforeinput", (event) => {
    const { value, selectionStart, selectionEnd } = textarea;
    const line = value.slice(0, selectionStart).split("\n").pop();
    if (event.inputType === "insertLineBreak") {
      event.preventDefault();
      type(`\n${line.match(/^ */)[0]}${/:\s*$/.test(line) ? "    " : ""}`);
    } else if (event.inputType.startsWith("insert") && /^[‘’“”]$/.test(event.data)) {
      // A phone's keyboard may curl the quotes, which Python does not accept.
      event.preventDefault();
      type("‘’".includes(event.data) ? "'" : '"');
    } else if (event.inputType === "deleteContentBackward" && /^( {4})+$/.test(line)) {
      if (selectionStart !== selectionEnd) return;
      event.preventDefault();
      textarea.selectionStart -= 4;
      document.execCommand("delete");
    }
  });
  paint();

  return {
    replace(code) {
      textarea.value = code;
      paint();
    },
    markLine(number) {
      paint();
      copy.children[number - 1]?.classList.add("faulty");
    },
  };
};
