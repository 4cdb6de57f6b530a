// @ts-check
// A whole leaderboard, a page at a time.

import { find, path } from "../api.js";
import { number } from "../format.js";
import { standings } from "../overview/boards.js";
import { empty, heading, link, muted, name, pager } from "../parts.js";

const PAGE = 50;

export async function boardPage(id, _, address) {
  const offset = Math.max(0, Number.parseInt(address.get("offset"), 10) || 0);
  const role = address.get("role");
  const url = path`dashboard/board?board=${id}&limit=${PAGE}&offset=${offset}`;
  const page = await find(role ? url + path`&role=${role}` : url);
  if (!page) return [heading(name(id)), empty("There is no such board.")];
  const to = (start, text) => link("board", id, text, { offset: start, ...(role && { role }) });
  const shown = page.ratings.length;
  return [
    heading(
      ["Leaderboard ", name(id), role && [" as ", name(role)]],
      shown > 0 && muted(`${number(offset + 1)} to ${number(offset + shown)} of ${number(page.ranked)}`),
    ),
    page.roles.length > 0 &&
      pager(
        link("board", id, "Overall"),
        page.roles.map((one) => link("board", id, one, { role: one })),
      ),
    role && !page.ranked ? empty("Nobody has a rank in this role yet.") : standings(page),
    pager(offset > 0 && to(Math.max(0, offset - PAGE), "Higher"), offset + PAGE < page.ranked && to(offset + PAGE, "Lower")),
  ];
}
