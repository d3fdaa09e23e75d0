// Joining and signing in. A link has its secret after the #, which the browser keeps to itself.

import { post } from "./server.js";
import { clearOut } from "./unsent.js";

const DEAD_LINK = 403;

const form = document.getElementById("entrance");
let isSending = false;

async function send(event) {
  event?.preventDefault();
  if (isSending) return;
  isSending = true;
  const fields = Object.fromEntries(new FormData(form, event?.submitter));
  try {
    if (!(await clearOut())) throw new Error("You are still signed in as before.");
    // The next page has a notice that is shown once, so it must not be fetched here.
    await post(form.action, fields, { redirect: "manual" });
    location.replace("/");
  } catch (refusal) {
    const problem = document.getElementById("problem");
    problem.textContent = refusal.message;
    problem.hidden = false;
    if (refusal.cause?.status === DEAD_LINK) askForAnother();
    isSending = false;
  }
}

function askForAnother() {
  const field = form.elements.secret;
  if (field.parentElement.hidden) field.value = "";
  field.parentElement.hidden = false;
  field.focus();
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
