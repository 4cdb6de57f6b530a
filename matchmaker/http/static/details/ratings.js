// A player's place on one board, and how their rating came to it.

import { stepChart } from "../charts.js";
import { html } from "../dom.js";
import { moment, number, rating, ratingMove, words } from "../format.js";
import { figures, matchLink, table } from "../parts.js";
import { move } from "./results.js";

const OTHER_CHANGES_SHOWN = 5;
const CAUSES = {
  invalidate: "result taken back",
  correct: "result corrected",
  adjust_rating: "adjusted by an operator",
  import_ratings: "imported",
};

const cause = (point) => CAUSES[point.cause] ?? words(point.cause);

// `points` are newest first.
export function boardSection(standing, points) {
  const unranked = standing.provisional ? "none until placed" : "none while inactive";
  const others = points.filter((point) => point.cause !== "result").slice(0, OTHER_CHANGES_SHOWN);
  const row = (point) => [
    [
      cause(point),
      " ",
      point.match_id != null && matchLink(point.match_id),
      html("div", { class: "note" }, moment(point.at)),
    ],
    move(point.before, point.rating),
  ];
  return [
    figures([
      ["rating", rating(standing.rating)],
      standing.tier != null && ["tier", standing.tier],
      ["rank", standing.rank == null ? unranked : number(standing.rank)],
      ["games", number(standing.games)],
      standing.last_played != null && ["last played", moment(standing.last_played)],
    ]),
    chart(points.filter((point) => point.rating != null).reverse()),
    others.length > 0 && table({ "Changes other than results": "wide", "": "number" }, others.map(row)),
  ];
}

function chart(points) {
  if (!points.length) return null;
  return stepChart({
    title: "Rating over time",
    points: points.map((point) => ({ ...point, before: point.before ?? point.rating, after: point.rating })),
    axis: rating,
    ends: [points[0], points.at(-1)].map((point) => moment(point.at)),
    describe: (point) =>
      `${moment(point.at)}: ${ratingMove(point.before, point.after)}, ${cause(point)}${point.invalidated ? ", invalidated" : ""}`,
  });
}
