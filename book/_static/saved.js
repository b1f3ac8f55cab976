// The reader's work, kept in their browser: each block's `code`, whether it is `solved`, and the
// `earlier` versions that a button replaced.
window.saved = (() => {
  // Other sites may share this one's host, and so its storage.
  const prefix = `ltr:${new URL("..", document.currentScript.src).pathname}`;
  const unstored = new Map(); // if storage is full or forbidden, work lasts as long as the page
  return {
    get(key) {
      try {
        return unstored.get(key) ?? JSON.parse(localStorage.getItem(prefix + key)) ?? {};
      } catch {
        return {};
      }
    },
    update(key, change) {
      const work = { ...this.get(key), ...change };
      try {
        localStorage.setItem(prefix + key, JSON.stringify(work));
        unstored.delete(key);
      } catch {
        unstored.set(key, work);
      }
    },
  };
})();
