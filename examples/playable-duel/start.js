// Starts the matchmaker, the game server and the backend on this machine, until Ctrl-C.
//
//   node start.js [PORT]
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import express from "express";
import { Matchmaker, MatchmakerError } from "redis-matchmaker-client";
import { backend } from "./backend.js";
import { gameServer } from "./game-server.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const app = express();
const listener = app.listen(Number(process.argv[2] ?? 8080), "127.0.0.1");
await once(listener, "listening");
const origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (listener.address()).port}`;

const random = () => randomBytes(32).toString("base64");
const settings = {
  MATCHMAKER_PLATFORM_KEY: random(),
  MATCHMAKER_GAME_SERVER_KEY: random(),
  MATCHMAKER_WEBHOOK_SECRET: `whsec_${random()}`,
  MATCHMAKER_ALLOWED_ORIGINS: `${origin},${origin.replace("127.0.0.1", "localhost")}`,
};
const options = ["--json", "--config", "matchmaker.toml", "--game-server", `${origin}/game/webhook`];
const up = spawn("matchmaker", ["up", ...options], {
  cwd: here,
  env: { ...process.env, ...settings },
  stdio: ["ignore", "pipe", "inherit"],
});
up.on("exit", (code) => process.exit(code ?? 1));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => up.kill());
const [line] = await once(createInterface(up.stdout), "line");
const baseUrl = JSON.parse(line).http;

const bundle = await build({ entryPoints: [`${here}/page.js`], bundle: true, format: "esm", write: false });
app.get("/", (_, response) => response.sendFile("index.html", { root: here }));
app.get("/page.js", (_, response) => response.type("js").send(bundle.outputFiles[0]?.text));
app.use("/api", backend(new Matchmaker({ baseUrl, key: settings.MATCHMAKER_PLATFORM_KEY }), baseUrl));
app.use(
  "/game",
  gameServer(new Matchmaker({ baseUrl, key: settings.MATCHMAKER_GAME_SERVER_KEY }), settings.MATCHMAKER_WEBHOOK_SECRET),
);
app.use(
  /** @type {express.ErrorRequestHandler} */
  (error, _, response, next) => {
    if (!(error instanceof MatchmakerError)) return next(error);
    response.status(error.status || 503).json({ code: error.code, message: error.message });
  },
);
console.log(`Open ${origin} in two tabs.`);
