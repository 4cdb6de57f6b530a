// What was typed into the search box: straight to its page, or a choice.

import { getSeldom, path } from "../api.js";
import { empty, heading, link, name, note, table } from "../parts.js";

export async function searchPage(text) {
  const { hash } = location;
  const { hits, exact, partial } = await getSeldom(path`dashboard/search?text=${text}`);
  if (exact || (hits.length === 1 && !partial)) {
    if (location.hash === hash) location.replace(`#${new URLSearchParams(hits.map(({ kind, id }) => [kind, id]))}`);
    return [];
  }
  const rows = hits.map(({ kind, id }) => [kind, link(kind, id)]);
  return [
    heading(["Search for ", name(text.trim())]),
    hits.length
      ? table({ Kind: null, "Ids that begin so": "wide" }, rows)
      : empty(
          "No player, ticket, match or lobby has this id. Ids are case-sensitive, and a shortened one needs four characters. Retention may have removed it.",
        ),
    partial && note("There may be more. Give more of the id, or all of it."),
  ];
}
