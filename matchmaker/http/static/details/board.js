// A whole leaderboard, a page at a time.

import { find, path } from "../api.js";
import { number } from "../format.js";
import { standings } from "../overview/boards.js";
import { empty, heading, link, muted, name, pager } from "../parts.js";

const PAGE = 50;

export async function boardPage(id, _, address) {
  const offset = Math.max(0, Number.parseInt(address.get("offset"), 10) || 0);
  const page = await find(path`dashboard/board?board=${id}&limit=${PAGE}&offset=${offset}`);
  if (!page) return [heading(name(id)), empty("There is no such board.")];
  const to = (start, text) => link("board", id, text, { offset: start });
  const shown = page.ratings.length;
  return [
    heading(
      ["Leaderboard ", name(id)],
      shown > 0 && muted(`${number(offset + 1)} to ${number(offset + shown)} of ${number(page.ranked)}`),
    ),
    standings(page),
    pager(offset > 0 && to(Math.max(0, offset - PAGE), "Higher"), offset + PAGE < page.ranked && to(offset + PAGE, "Lower")),
  ];
}
