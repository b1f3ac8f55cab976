// Ticks the front page's solved exercises, also on coming back to it.
addEventListener("pageshow", () => {
  const links = [...document.querySelectorAll("#solved-exercises a")];
  const solved = links.filter((link) => saved.get(link.dataset.key).solved);
  for (const link of links) {
    const done = solved.includes(link);
    link.classList.toggle("solved", done);
    link.ariaLabel = `Exercise ${link.textContent}, ${done ? "solved" : "to do"}`;
  }
  document.querySelector("#solved-exercises p").textContent =
    `You have solved ${solved.length} of ${links.length} exercises in this browser.`;
});
