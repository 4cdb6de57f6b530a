// @ts-check
// What is wrong with the realm as a whole. It stays in sight, since nothing else on the page can be trusted alone.

const REDIS = {
  empty: [
    "Redis is empty",
    "Redis has nothing of this realm. If it is new, run `matchmaker apply FILE`. If not, its data is lost, or this is the wrong Redis.",
  ],
  realm_lost: [
    "Realm lost",
    "The realm is gone from Redis, with its tickets and configuration. Restore Redis, or let a worker restore it from the history.",
  ],
  full: ["Redis is full", "Redis is out of memory, and refuses new tickets. Raise its maxmemory."],
  read_only: ["Redis is read-only", "Redis is a read-only replica, so nobody can queue or be matched."],
  refusing_writes: [
    "Redis refuses writes",
    "Redis refuses writes, so nobody can queue or be matched. Check its disk and its replicas.",
  ],
};
const BEHIND = [
  "Restoring",
  "Redis has lost changes that its history has. Joins, results and ratings are unavailable while a worker rolls it forward. If no worker has the history's URL, run `matchmaker history restore`.",
];

// Its name and what it means, or nothing.
export function faultOf({ redis, behind_history: behind }) {
  return behind && !["full", "read_only", "refusing_writes"].includes(redis) ? BEHIND : REDIS[redis];
}
