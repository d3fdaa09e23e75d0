// The languages that the league takes, and the menu that gives the starter in another.

const menu = document.getElementById("language");
const LANGUAGES = [...menu.options].map(({ value, text, dataset }) => ({
  name: value,
  title: text,
  ending: dataset.ending,
  endings: new RegExp(dataset.endings, "i"),
}));

/** A language's `name` is also that of Ace's mode for it. */
export const languageOf = (file) => LANGUAGES.find(({ endings }) => endings.test(file));

export const usualLanguage = (bot) => languageOf(bot.main) ?? LANGUAGES[0];

/** `change(menu, name)` replaces the draft. The menu always shows the file that plays. */
export function offerLanguages(editor, change) {
  function follow() {
    menu.value = usualLanguage(editor.bot).name;
  }
  menu.addEventListener("change", async () => {
    const { name, title } = LANGUAGES[menu.selectedIndex];
    const question = `Begin again from the starter in ${title}? Your code stays under Drafts.`;
    if (confirm(question)) await change(menu, name);
    follow();
  });
  editor.addEventListener("show", follow);
  follow();
}
