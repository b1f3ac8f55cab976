// Draws the frame that each range input picks. On a phone, panels are stacked.
const STACK_BELOW_PX = 560;
const PAPER_PX = 660;

function merged(base, extra) {
  const result = { ...base };
  for (const [key, value] of Object.entries(extra)) {
    result[key] = value.constructor === Object ? merged(base[key] ?? {}, value) : value;
  }
  return result;
}

for (const slider of document.querySelectorAll(".slider")) {
  const { layout, frames, values } = JSON.parse(slider.querySelector("script").textContent);
  const box = slider.querySelector(".slider-figure");
  const input = slider.querySelector("input");

  function draw(width = slider.clientWidth) {
    const frame = structuredClone(frames[input.value]);
    const arranged = merged(layout, width < STACK_BELOW_PX ? layout.meta.stacked : {});
    const whole = structuredClone({ ...merged(arranged, frame.layout), width });
    Plotly.react(box, frame.data, whole, { displayModeBar: false });
    const titles = frame.layout.annotations.map(({ text }) => text.replaceAll("<br>", " "));
    input.setAttribute("aria-valuetext", [values[input.value], ...titles].join("; "));
    slider.querySelector("label span").textContent = `= ${values[input.value]}`;
  }

  input.addEventListener("input", () => draw());
  // Resizing a box from inside its own observer is an error, so wait for the next frame.
  new ResizeObserver(() => requestAnimationFrame(() => draw())).observe(slider);
  addEventListener("beforeprint", () => draw(PAPER_PX));
  addEventListener("afterprint", () => draw());
  draw();
}
