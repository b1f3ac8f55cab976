// A figure fits the screen. Where that makes its text small, a button or a tap enlarges it.
addEventListener("DOMContentLoaded", () => {
  for (const box of document.querySelectorAll(".figure-box")) {
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      className: "enlarge",
      textContent: "Enlarge",
    });
    box.after(button);
    // `across` is the share of the figure's width to bring to the middle.
    function toggle(across) {
      button.textContent = box.classList.toggle("enlarged") ? "Fit the screen" : "Enlarge";
      box.scrollLeft = across * box.scrollWidth - box.clientWidth / 2;
    }
    button.addEventListener("click", () => toggle(0));
    box.addEventListener("click", ({ offsetX, target }) => {
      if (button.offsetParent) toggle(offsetX / target.clientWidth);
    });
  }
});
