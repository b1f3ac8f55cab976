// Wires each block's editor, buttons and output to Python and to the reader's saved work.
for (const block of document.querySelectorAll(".runnable")) {
  const { key } = block.dataset;
  const [textarea, run, stop, reset, tick, result] = [
    "textarea",
    ".run",
    ".stop",
    ".reset",
    ".tick",
    ".result",
  ].map((selector) => block.querySelector(selector));
  const storedOutput = result.textContent;
  let job;

  textarea.value = saved.get(key).code ?? textarea.defaultValue;
  tick.hidden = !saved.get(key).solved;
  // The stored output belongs to the original code.
  if (textarea.value !== textarea.defaultValue) result.textContent = "Your saved code is back.";
  const editor = makeEditor(textarea);

  const note = (className, textContent) =>
    Object.assign(document.createElement("div"), { className, textContent });

  function start() {
    if (job) return;
    const state = note("state", "Running…");
    const output = document.createTextNode("");
    result.replaceChildren(output, state);
    stop.hidden = false;
    job = {
      code: textarea.value,
      onState: (words) => state.replaceChildren(words),
      onText: (text) => output.appendData(text),
      onEnd({ error, line, solved = [] }) {
        job = undefined;
        if (document.activeElement === stop) run.focus();
        stop.hidden = true;
        state.remove();
        editor.markLine(line);
        if (error) result.append(note("error", error));
        else if (!output.data) result.append("Done, with nothing printed.");
        if (solved.includes(key)) setSolved(true);
      },
    };
    python.run(job);
  }

  function setSolved(solved) {
    saved.update(key, { solved });
    tick.hidden = !solved;
  }

  textarea.addEventListener("input", () => {
    const edited = textarea.value !== textarea.defaultValue;
    saved.update(key, { code: edited ? textarea.value : undefined });
  });
  textarea.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.shiftKey) {
      event.preventDefault();
      start();
    }
  });
  run.addEventListener("click", start);
  stop.addEventListener("click", () => python.stop(job));
  reset.addEventListener("click", () => {
    if (job) python.stop(job);
    editor.replace(textarea.defaultValue);
    result.textContent = storedOutput;
    setSolved(false);
  });
}
