// Wires each block's editor, buttons and output to Python and to the reader's saved work.
(() => {
  const blocks = [...document.querySelectorAll(".runnable")];
  const titleOf = (block) => block.getAttribute("aria-label");
  const codeOf = (block) => block.querySelector("textarea").value;
  const note = (className, textContent) =>
    Object.assign(document.createElement("div"), { className, textContent });

  // Adds to a block's output. Long text scrolls in a box of its own.
  function show(state, kind, content) {
    if (kind === "plot") return state.insertAdjacentHTML("beforebegin", content);
    if (state.previousSibling?.className !== kind) state.before(note(kind, ""));
    state.previousSibling.append(content);
  }

  function wire(block, index) {
    const { key } = block.dataset;
    const [textarea, run, stop, reset, take, restore, tick, result, helpLink] =
      "textarea .run .stop .reset .take .restore .tick .result .hint>a"
        .split(" ")
        .map((selector) => block.querySelector(selector));
    const above = blocks.slice(0, index).filter((each) => each.matches(".carried"));
    const storedOutput = result.innerHTML;
    const editor = makeEditor(textarea);
    let job;

    // Shows the saved work, which another tab may have changed.
    function refresh() {
      const { code = textarea.defaultValue, solved, earlier = [] } = saved.get(key);
      tick.hidden = !solved;
      restore.hidden = !earlier.length;
      if (code === textarea.value) return;
      editor.replace(code);
      if (!job) showOutputOfNewCode("Your saved code is back.");
    }

    // The stored output belongs to the original code.
    function showOutputOfNewCode(words) {
      if (textarea.value === textarea.defaultValue) result.innerHTML = storedOutput;
      else result.replaceChildren(note("state", words));
    }

    function save(change) {
      saved.update(key, change);
      refresh();
    }

    const edited = (code) => (code === textarea.defaultValue ? undefined : code);

    // Puts other code in the editor. The reader's own goes on the list that Restore takes from.
    function replace(code, join = (own, earlier) => [...own, ...earlier]) {
      if (job) python.stop(job);
      const isOwn = ![textarea.defaultValue, take?.dataset.code].includes(textarea.value);
      const versions = join(isOwn ? [textarea.value] : [], saved.get(key).earlier ?? []);
      const earlier = [...new Set(versions)].filter((version) => version !== code);
      save({ code: edited(code), solved: false, earlier });
      showOutputOfNewCode("Your code is back.");
    }

    function finish({ error, line, help, cause, correct }) {
      editor.markLine(line);
      if (error) result.append(note("error", error));
      if (cause) result.append(note("advice", cause));
      if (help) {
        const link = Object.assign(helpLink.cloneNode(), {
          textContent: "What a block has, and how to open the notebook",
        });
        result.appendChild(note("advice", `${help} `)).append(link);
      }
      if (!correct) return; // it was stopped, or Python did not load
      const unsolved = above.filter(
        (b) => b.matches(".exercise") && !saved.get(b.dataset.key).solved,
      );
      if (unsolved.length && !correct[key]) {
        const names = unsolved.map(titleOf).join(", ");
        result.append(note("advice", `This block uses the steps above. Not solved yet: ${names}.`));
      }
      if (block.matches(".exercise")) {
        if (error || key in correct) save({ solved: correct[key] ?? false });
        else {
          const call = textarea.defaultValue.match(/^check\(.*/m)[0];
          result.append(note("advice", `To have it marked, end the block with ${call}`));
        }
      }
      if (!result.hasChildNodes()) result.append(note("state", "Done, with nothing printed."));
    }

    function start() {
      if (job) return;
      const state = note("state", "Running…");
      result.replaceChildren(state);
      stop.hidden = false;
      job = {
        code: textarea.value,
        earlier: above.map((each) => [titleOf(each), codeOf(each)]),
        onState: (words) => state.replaceChildren(words),
        onOutput: (kind, content) => show(state, kind, content),
        onEnd(outcome) {
          job = undefined;
          if (document.activeElement === stop) run.focus();
          stop.hidden = true;
          state.remove();
          finish(outcome);
        },
      };
      python.run(job);
    }

    textarea.addEventListener("input", () => save({ code: edited(textarea.value) }));
    textarea.addEventListener("focus", () => {
      refresh();
      python.load();
    });
    textarea.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.shiftKey) {
        event.preventDefault();
        start();
      }
    });
    run.addEventListener("click", start);
    stop.addEventListener("click", () => python.stop(job));
    reset.addEventListener("click", () => replace(textarea.defaultValue));
    take?.addEventListener("click", () => {
      replace(take.dataset.code);
      start();
    });
    // Pressed again and again, it goes round all the versions.
    restore.addEventListener("click", () => {
      replace(saved.get(key).earlier[0], (own, earlier) => [...earlier, ...own]);
      if (restore.hidden) run.focus();
    });
    for (const event of ["storage", "pageshow"]) addEventListener(event, refresh);
    refresh();
  }

  blocks.forEach(wire);

  // An assignment as one Python program.
  document.querySelector(".download-work")?.addEventListener("click", () => {
    const imports = "import numpy as np\n\nfrom ltr_demo import check, load_films, plot, textbook";
    const parts = blocks.map((block) => `# %% ${titleOf(block)}\n${codeOf(block)}`);
    const program = new Blob([[imports, ...parts].join("\n\n"), "\n"], { type: "text/x-python" });
    const download = `${location.pathname.match(/build_\w+/)[0]}.py`;
    const href = URL.createObjectURL(program);
    Object.assign(document.createElement("a"), { href, download }).click();
  });
})();
