import { MatchmakerError, noAnswer, refusalIn } from "./errors.js";

export interface Options {
  /** Such as `http://127.0.0.1:8000`, without `/v1`. */
  baseUrl: string;
  /** A backend's key or a player token. A function is called for the first one, and again when it is refused. */
  key?: string | (() => string | Promise<string>);
  /** How often a call that is safe to repeat is tried again. 4 by default. */
  retries?: number;
  /** Seconds that one try may take, with the whole of its reply. 65 by default, which outlasts the longest `wait`. */
  timeout?: number;
  fetch?: (request: Request) => Promise<Response>;
}

const FIRST_PAUSE_SECONDS = 0.2;
const LONGEST_PAUSE_SECONDS = 5;

/** Sends requests with the key, and turns every failure into a `MatchmakerError`. */
export class Transport {
  readonly #options: Options;
  #key?: string;

  constructor(options: Options) {
    this.#options = options;
  }

  async send(request: Request, repeatable: boolean): Promise<Response> {
    for (let failures = 0; ; failures++) {
      try {
        return await this.#authorized(request);
      } catch (error) {
        const again = repeatable && failures < (this.#options.retries ?? 4);
        if (!(again && error instanceof MatchmakerError && error.transient)) throw error;
        // A long wait is the caller's to decide on.
        if ((error.retryAfter ?? 0) > LONGEST_PAUSE_SECONDS) throw error;
        await backOff(failures, error.retryAfter, request.signal);
      }
    }
  }

  async #authorized(request: Request): Promise<Response> {
    const { key } = this.#options;
    this.#key ??= typeof key === "function" ? await key() : key;
    let response = await this.#try(request);
    if (response.status === 401 && typeof key === "function") {
      this.#key = await key();
      response = await this.#try(request);
    }
    if (!response.ok) throw await refusalIn(response);
    return response;
  }

  async #try(request: Request): Promise<Response> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), (this.#options.timeout ?? 65) * 1000);
    const copy = new Request(request.clone(), { signal: AbortSignal.any([request.signal, late.signal]) });
    if (this.#key) copy.headers.set("authorization", `Bearer ${this.#key}`);
    try {
      return await whole(await (this.#options.fetch ?? fetch)(copy));
    } catch (cause) {
      request.signal.throwIfAborted();
      throw noAnswer(cause);
    } finally {
      clearTimeout(timer);
    }
  }
}

/** `fetch` resolves at the headers, and the body may yet be cut short or stall. A stream is watched by its reader. */
async function whole(response: Response): Promise<Response> {
  const type = response.headers.get("content-type") ?? "";
  if (!response.body || (response.ok && type.startsWith("text/event-stream"))) return response;
  const text = await response.text();
  // Without a Content-Length, only the JSON shows that its end is missing.
  if (response.ok && type.startsWith("application/json")) JSON.parse(text);
  return new Response(text || null, response);
}

/** Waits longer after each failure, with jitter, so that clients do not all come back at once. */
export function backOff(failures: number, atLeast = 0, signal?: AbortSignal): Promise<void> {
  const pause = Math.min(FIRST_PAUSE_SECONDS * 2 ** failures, LONGEST_PAUSE_SECONDS);
  const seconds = atLeast + pause * (0.5 + Math.random() / 2);
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, seconds * 1000);
    signal?.addEventListener("abort", stop, { once: true });
  });
}
