// What was typed into the search box: straight to its page, or a choice.

import { path } from "../api.js";
import { drawn, load } from "../loading.js";
import { empty, heading, link, name, note, notice, shortened, table } from "../parts.js";

export async function searchPage(text) {
  const { hash } = location;
  const found = await load(path`dashboard/search?text=${text}`, { seldom: true });
  const { hits = [], exact, partial } = found.value ?? {};
  // The page shortens a match's id, so that form counts as the id. Any other beginning may be somebody else's.
  const asShown = hits.length === 1 && !partial && hits[0].kind === "match" && shortened(hits[0].id) === text.trim();
  if (exact || asShown) {
    if (location.hash === hash) location.replace(`#${new URLSearchParams(hits.map(({ kind, id }) => [kind, id]))}`);
    return [];
  }
  return [heading(["Search for ", name(text.trim())]), drawn(found, choice)];
}

function choice({ hits, partial }) {
  const rows = hits.map(({ kind, id }) => [kind, link(kind, id)]);
  return [
    hits.length
      ? [
          notice("warn", "Nothing has exactly this id. These are partial matches, and may be other players'."),
          table({ Kind: null, "Ids that begin so": "wide" }, rows),
        ]
      : empty(
          "No player, ticket, match or lobby has this id. Ids are case-sensitive, and a shortened one needs four characters. Retention may have removed it.",
        ),
    partial && note("There may be more. Give more of the id, or all of it."),
  ];
}
