// The page's one Python: started when a reader first uses a block, and given one block at a time.
window.python = (() => {
  const WORKER = new URL("python/worker.js", document.currentScript.src);
  const FROM_A_FOLDER =
    "A page opened from a folder cannot run Python. Run `make serve` in the book's folder, " +
    "and open the address that it prints.";
  const NOT_LOADED =
    "Python could not be loaded. Check your connection and try again. If you built this site, " +
    "`make book` says what it left out.";
  const served = location.protocol !== "file:";
  const queue = [];
  let worker;
  let loaded = false;

  function load() {
    if (worker || !served) return;
    worker = new Worker(WORKER, { type: "module" });
    worker.onerror = () => abandon(NOT_LOADED);
    worker.onmessage = ({ data }) => {
      if (data.loaded) {
        loaded = true;
        queue[0]?.onState("Running…");
      } else if (data.outcome) finish(data.outcome);
      else if (data.failure) abandon(loaded ? `Python crashed. ${data.failure}` : NOT_LOADED);
      else queue[0].onOutput(data.kind, data.content);
    };
  }

  function begin() {
    const [{ code, earlier, onState }] = queue;
    load();
    onState(loaded ? "Running…" : "Loading Python (19 MB, the first time)…");
    worker.postMessage({ code, earlier });
  }

  function finish(outcome) {
    queue.shift().onEnd(outcome);
    if (queue.length) begin();
  }

  function abandon(error) {
    worker.onmessage = worker.onerror = null;
    worker.terminate();
    worker = undefined;
    loaded = false;
    if (queue.length) finish({ error });
  }

  return {
    load,
    // A job has `code`, the `earlier` blocks that it builds on, and the callbacks onState(words),
    // onOutput(kind, content) and onEnd(outcome).
    run(job) {
      if (!served) job.onEnd({ error: FROM_A_FOLDER });
      else if (queue.push(job) === 1) begin();
      else job.onState("Waiting for another block on this page to finish…");
    },
    stop(job) {
      if (job === queue[0]) abandon("Stopped.");
      else queue.splice(queue.indexOf(job), 1)[0].onEnd({ error: "Stopped." });
    },
  };
})();
