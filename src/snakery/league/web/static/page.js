// What every page of the site does.

import { keepFresh, personalise } from "./live.js";
import { followTheme } from "./theme.js";
import { clearOut, eraseOthers } from "./unsent.js";

const REFRESH_SECONDS = 3;
const RESEND_SECONDS = 5;

followTheme();
eraseOthers();
personalise(document.body);
for (const element of document.querySelectorAll("[data-live]")) {
  keepFresh(element, element.dataset.live, element.dataset.every ?? REFRESH_SECONDS);
}

// A double click would act twice, and drop the first answer with any link that is shown only once.
// A form may be sent again later, since the page stays where its answer is a download.
const justSent = new WeakSet();
document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = form.dataset.confirm;
  if (justSent.has(form) || (question && !confirm(question))) event.preventDefault();
  if (event.defaultPrevented) return;
  justSent.add(form);
  setTimeout(() => justSent.delete(form), 1000 * RESEND_SECONDS);
});

// This comes after the question above, and does not act if the answer was no.
addEventListener("submit", async (event) => {
  if (event.target.id !== "leave" || event.defaultPrevented) return;
  event.preventDefault();
  if (await clearOut()) event.target.submit();
});

// The site may be in another time zone than the person who types a time.
for (const input of document.querySelectorAll("input[type=datetime-local]")) {
  input.form.addEventListener("formdata", ({ formData }) => {
    formData.set(input.name, new Date(input.value).toISOString());
  });
}
