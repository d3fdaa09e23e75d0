// The site takes the theme that the viewer's button has chosen, or else the system's.

const STORED = "snakery-theme";
const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** `listener` is told whether the theme is dark, now and after each change. */
export function followTheme(listener = () => {}) {
  const apply = () => {
    root.dataset.theme = localStorage.getItem(STORED) ?? "";
    listener(root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches);
  };
  addEventListener("storage", apply);
  systemIsDark.addEventListener("change", apply);
  apply();
}
