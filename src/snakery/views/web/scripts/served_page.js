// The script of the list of replays, and of a report while it is served.

import { $ } from "./dom.js";
import { watchServer } from "./heartbeat.js";
import { setUpTheme } from "./screen.js";

setUpTheme();
watchServer(({ replays }) => replays && $("waiting") && location.reload());
// Back restores the menus as they were left, which is not what the table was made from.
addEventListener("pageshow", () => document.forms[0]?.reset());
