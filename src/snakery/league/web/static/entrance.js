// Joining and signing in. A link has its secret after the #, which the browser keeps to itself.

import { post } from "./server.js";

const form = document.getElementById("entrance");

async function send(event) {
  event?.preventDefault();
  const fields = Object.fromEntries(new FormData(form, event?.submitter));
  try {
    // The next page has a notice that is shown once, so it must not be fetched here.
    await post(form.action, fields, { redirect: "manual" });
    location.replace("/");
  } catch (refusal) {
    const problem = document.getElementById("problem");
    problem.textContent = refusal.message;
    problem.hidden = false;
  }
}

function takeSecret() {
  const secret = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  if (!(form && secret)) return;
  form.elements.secret.value = secret;
  form.elements.secret.parentElement.hidden = true;
  if ("atOnce" in form.dataset) send();
}

form?.addEventListener("submit", send);
addEventListener("hashchange", takeSecret);
takeSecret();
