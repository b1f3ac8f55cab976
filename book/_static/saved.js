// The reader's work, kept in their browser: each block's `code`, and whether it is `solved`.
window.saved = (() => {
  // Other sites may share this one's host, and so its storage.
  const prefix = `ltr:${new URL("..", document.currentScript.src).pathname}`;
  return {
    get(key) {
      try {
        return JSON.parse(localStorage.getItem(prefix + key)) ?? {};
      } catch {
        return {};
      }
    },
    update(key, change) {
      try {
        localStorage.setItem(prefix + key, JSON.stringify({ ...this.get(key), ...change }));
      } catch {
        // Storage is full or forbidden. The blocks still run.
      }
    },
  };
})();
