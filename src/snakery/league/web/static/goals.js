// The goals beside the editor: choosing one, and checking the draft against it.

import { fill, keepFresh } from "./live.js";

const REFRESH_SECONDS = 4;
/** Marks come within seconds of a submission, so the panel then looks more often. */
const EAGER_SECONDS = [1, 2, 3];

const byId = (id) => document.getElementById(id);

/**
 * `check(button, fields, element)` posts the draft, and fills the element with the answer.
 * It returns a function to call after a submission.
 */
export function offerGoals(check) {
  const path = new URL("/bot/goals", location);
  const refresh = keepFresh(byId("progress"), path, REFRESH_SECONDS);
  const shownGoal = () => byId("goal")?.dataset.goal;

  async function show(goal) {
    path.search = goal ? `goal=${goal}` : "";
    fill(byId("check"), "");
    await refresh();
    byId("goals").scrollTop = 0;
  }

  byId("goals").addEventListener("click", ({ target }) => {
    if (target.dataset.goal && target.matches("button")) show(target.dataset.goal);
    if (target.id !== "check-goal") return;
    path.search = `goal=${shownGoal()}`; // The goal stays beside its result.
    check(target, { goal: shownGoal() }, byId("check"));
  });
  refresh();
  return () => {
    for (const seconds of EAGER_SECONDS) setTimeout(refresh, 1000 * seconds);
    return show();
  };
}
