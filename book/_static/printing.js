// Paper is white, so print in the light theme.
{
  const { dataset } = document.documentElement;
  const print = matchMedia("print");
  let onScreen;

  function toPaper() {
    onScreen ??= dataset.theme;
    dataset.theme = "light";
  }

  function toScreen() {
    dataset.theme = onScreen ?? dataset.theme;
    onScreen = undefined;
  }

  addEventListener("beforeprint", toPaper);
  addEventListener("afterprint", toScreen);
  print.addEventListener("change", () => (print.matches ? toPaper() : toScreen()));
}
