// The drawer for one player or match. The address names its subject, so it can be linked to.

import { render } from "./dom.js";
import { matchDetails } from "./match.js";
import { empty } from "./parts.js";
import { playerDetails } from "./player.js";

const drawer = document.getElementById("inspector");
const details = document.getElementById("details");
let latest = 0;

drawer.addEventListener("close", () => {
  if (!drawer.open) history.replaceState(null, "", location.pathname + location.search);
});
drawer.addEventListener("click", ({ target }) => {
  if (target === drawer || target.id === "close") drawer.close();
});

export async function inspect(boards) {
  const { hash } = location;
  const subject = new URLSearchParams(hash.slice(1));
  const [player, match] = [subject.get("player"), subject.get("match")];
  if (!player && !match) return drawer.close();
  const request = ++latest;
  const loading = player ? playerDetails(player, boards) : matchDetails(match);
  const content = await loading.catch((error) => empty(`${error.message}.`));
  if (request !== latest || hash !== location.hash) return;
  render(details, content);
  if (!drawer.open) drawer.showModal();
}
