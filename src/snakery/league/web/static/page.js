// What every page of the site does.

import { keepFresh, personalise } from "./live.js";
import { followTheme } from "./theme.js";

const REFRESH_SECONDS = 3;

followTheme();
personalise(document.body);
for (const element of document.querySelectorAll("[data-live]")) {
  keepFresh(element, element.dataset.live, REFRESH_SECONDS);
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The site may be in another time zone than the person who types a time.
for (const input of document.querySelectorAll("input[type=datetime-local]")) {
  input.form.addEventListener("formdata", ({ formData }) => {
    formData.set(input.name, new Date(input.value).toISOString());
  });
}
