// The panels beside the editor, of which one shows at a time.

const tabs = [...document.querySelectorAll("[role=tab]")];
const panelOf = (tab) => tab.getAttribute("aria-controls");

export function showTab(name) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", panelOf(tab) === name);
    document.getElementById(panelOf(tab)).hidden = panelOf(tab) !== name;
  }
  document.getElementById(name).dispatchEvent(new Event("shown"));
}

for (const tab of tabs) tab.addEventListener("click", () => showTab(panelOf(tab)));
showTab(panelOf(tabs[0]));
