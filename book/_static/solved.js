// Ticks the front page's solved exercises and steps, also on coming back to it.
addEventListener("pageshow", () => {
  const links = [...document.querySelectorAll("#solved-exercises a")];
  const solved = links.filter((link) => saved.get(link.dataset.key).solved);
  for (const link of links) {
    const done = solved.includes(link);
    link.classList.toggle("solved", done);
    link.ariaLabel = `${link.dataset.title}, ${done ? "solved" : "to do"}`;
  }
  const share = (kind) =>
    [solved, links]
      .map((some) => some.filter((link) => link.dataset.title.startsWith(kind)).length)
      .join(" of ");
  document.querySelector("#solved-exercises p").textContent =
    `You have solved ${share("Exercise")} exercises in this browser, ` +
    `and ${share("Step")} steps of the assignments.`;
});
