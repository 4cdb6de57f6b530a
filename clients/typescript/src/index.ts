export { data, Matchmaker } from "./client.js";
export { MatchmakerError } from "./errors.js";
export type { FollowOptions } from "./following.js";
export type * from "./models.js";
export type { components, operations, paths } from "./schema.js";
export type { Options } from "./transport.js";
