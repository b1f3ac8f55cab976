// Plays the front page's figure. Every number was computed when the site was built.
{
  const FRAME_MS = 380;
  const figure = document.querySelector(".training");
  const part = (selector) => figure.querySelector(selector);
  const { steps, titles, liked, frames } = JSON.parse(part("script").textContent);
  const slider = part("input[type=range]");
  const button = part("button");
  const last = steps.length - 1;
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  const percent = (share) => `${100 * share}%`;
  let timer;

  function add(parent, name, attributes = {}, text = "") {
    const child = document.createElementNS(parent.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) child.setAttribute(key, value);
    child.textContent = text;
    return parent.appendChild(child);
  }

  // Places are shares of a chart's sides, so that it fits any width and its text keeps its size.
  function drawAxes(svg, { x, y, xTicks, yTicks, xName, yName }) {
    for (const tick of yTicks) {
      const height = percent(1 - y(tick));
      add(svg, "line", { class: "grid", x2: "100%", y1: height, y2: height });
      add(svg, "text", { class: "y", x: -5, y: height, dy: 4 }, tick);
    }
    for (const tick of xTicks) add(svg, "text", { x: percent(x(tick)), y: "100%", dy: 15 }, tick);
    add(svg, "text", { x: "50%", y: "100%", dy: 29 }, xName);
    if (yName) add(svg, "text", { class: "y-name", x: 3, dy: 13 }, yName);
    const area = add(svg, "svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
    return (kind) => {
      const [line, dots] = [
        add(area, "path", { class: kind }),
        add(area, "path", { class: "dots" }),
      ];
      return (points, dotted = []) => {
        const place = ([across, up]) => `${x(across)},${1 - y(up)}`;
        line.setAttribute("d", `M${points.map(place).join("L")}`);
        dots.setAttribute("d", dotted.map((point) => `M${place(point)}h0`).join(""));
      };
    };
  }

  const curve = (run) => run.map(({ ndcg }, i) => [steps[i], ndcg]);
  const ndcgLine = drawAxes(part(".curves"), {
    x: (step) => Math.sqrt(step / steps[last]),
    y: (ndcg) => ndcg / 0.4,
    xTicks: [0, 10, 50, steps[last]],
    yTicks: [0, 0.2, 0.4],
    xName: "step (grey: all losses)",
  });
  for (const run of Object.values(frames)) ndcgLine("faint")(curve(run));
  const drawCurve = ndcgLine("picked");

  const reliabilityLine = drawAxes(part(".reliability"), {
    x: (chance) => chance,
    y: (share) => share,
    xTicks: [0, 0.5, 1],
    yTicks: [0, 0.5, 1],
    xName: "predicted chance",
    yName: "share liked",
  });
  add(part(".reliability"), "text", { x: "88%", y: "30%", dy: 6 }, "ideal");
  reliabilityLine("ideal")([0, 1].map((end) => [end, end]));
  const drawReliability = reliabilityLine("picked");

  const top = frames.BCE[0].chances.length;
  const along = (place) => percent((place + 0.5) / titles.length);
  add(part(".ranks"), "rect", { class: "all", width: "100%", height: 14 });
  add(part(".ranks"), "rect", { class: "top", width: percent(top / titles.length), height: 14 });
  for (const rank of [1, top, 50, titles.length]) {
    add(part(".ranks"), "text", { x: along(rank - 1), y: 27 }, rank);
  }
  const films = titles.map((title, film) => {
    const row = add(part(".films"), "div", { class: liked[film] ? "liked" : "" });
    const rank = add(row, "span");
    add(row, "span", { title }, `${liked[film] ? "♥ " : ""}${title}`);
    const dot = liked[film] ? add(part(".ranks"), "circle", { cy: 7, r: 3.5 }) : null;
    return { row, rank, chance: add(row, "span"), dot };
  });

  function draw() {
    const run = frames[part(":checked").value];
    const at = slider.valueAsNumber;
    const frame = run[at];
    frame.order.forEach((film, place) => {
      const { row, rank, chance, dot } = films[film];
      row.style.setProperty("--place", Math.min(place, top));
      row.classList.toggle("in-top", place < top);
      dot?.setAttribute("cx", along(place));
      if (place >= top) return;
      rank.textContent = place + 1;
      chance.textContent = `${Math.round(100 * frame.chances[place])}%`;
    });
    for (const number of figure.querySelectorAll("[data-number]")) {
      number.textContent = frame[number.dataset.number].toFixed(2);
    }
    drawCurve(curve(run).slice(0, at + 1), [curve(run)[at]]);
    const bins = frame.predicted.map((chance, bin) => [chance, frame.observed[bin]]);
    drawReliability(bins, bins);

    part(".playback span").textContent = steps[at];
    const measures = `mean NDCG ${frame.ndcg}, calibration error ${frame.error}`;
    slider.setAttribute("aria-valuetext", `${steps[at]}: ${measures}`);
    const spoken = (film) => titles[film] + (liked[film] ? " (liked)" : "");
    part(".films").setAttribute("aria-label", frame.order.slice(0, top).map(spoken).join("; "));
  }

  function goTo(frame) {
    slider.value = frame;
    if (frame === last) pause();
    draw();
  }

  function pause() {
    clearInterval(timer);
    timer = undefined;
    button.textContent = slider.valueAsNumber === last ? "Replay" : "Play";
  }

  function play() {
    if (slider.valueAsNumber === last) goTo(0);
    timer ??= setInterval(() => goTo(slider.valueAsNumber + 1), FRAME_MS);
    button.textContent = "Pause";
  }

  button.addEventListener("click", () => (timer ? pause() : play()));
  // A slider that is in use must not move by itself.
  for (const event of ["pointerdown", "focus", "input"]) slider.addEventListener(event, pause);
  slider.addEventListener("input", draw);
  // A new loss trains from the start, unless the reader has paused on a step to compare them.
  part(".losses").addEventListener("change", () => {
    const paused = !timer && slider.valueAsNumber < last;
    if (paused || stillness.matches) return draw();
    goTo(0);
    play();
  });
  addEventListener("beforeprint", () => goTo(last));

  part("input[type=radio]").checked = true;
  goTo(last);
  if (!stillness.matches) play();
}
