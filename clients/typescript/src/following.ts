import { EventSourceParserStream, type EventSourceMessage } from "eventsource-parser/stream";
import { MatchmakerError } from "./errors.js";
import type { TicketState } from "./models.js";
import { backOff } from "./transport.js";

// The server writes something every 15 s, so a longer silence is a connection that died unnoticed.
const LONGEST_SILENCE_MS = 45_000;

type Connect = (lastEventId: string | undefined, signal: AbortSignal) => Promise<ReadableStream<BufferSource>>;

export interface FollowOptions {
  signal?: AbortSignal;
  /** Send a heartbeat this often, in seconds. With a token there is no need: the open stream counts as one. */
  heartbeatEvery?: number;
  /** Called with false when the matchmaker cannot be reached, and with true when it is back. */
  onConnection?: (connected: boolean) => void;
}

/** A stream's updates, over as many connections as it takes. It ends after a connection that has had a last one. */
export async function* follow<Update>(
  connect: Connect,
  isLast: (update: Update) => boolean,
  { signal, onConnection }: FollowOptions,
): AsyncGenerator<Update, void> {
  let lastEventId: string | undefined;
  let connected = true;
  const tell = (now: boolean) => {
    if (connected !== now) onConnection?.((connected = now));
  };
  for (let failures = 0; ; failures++) {
    let retryAfter: number | undefined;
    let over = false;
    try {
      for await (const { id, event, data } of messages(connect, lastEventId, signal)) {
        failures = 0;
        tell(true);
        lastEventId = id ?? lastEventId;
        if (event === "stream.end") return;
        // After a gap the server sends the state again, which is all that a follower needs.
        if (!event || event.startsWith("stream.")) continue;
        const update: Update = event.endsWith(".state") ? { type: event, data: JSON.parse(data) } : JSON.parse(data);
        over ||= isLast(update);
        yield update;
      }
    } catch (error) {
      if (!(error instanceof MatchmakerError && error.transient)) throw error;
      retryAfter = error.retryAfter;
    }
    if (over) return;
    signal?.throwIfAborted();
    // One broken connection is no news. A second in a row is.
    tell(failures === 0);
    await backOff(failures, retryAfter, signal);
  }
}

/** Without `[delivery]`, a ticket is matched first and gets its assignment later. */
export function settled(state: TicketState): boolean {
  return ["cancelled", "expired"].includes(state.status) || (state.status === "matched" && !!state.assignment);
}

/** One connection's messages. They just end if it breaks. */
async function* messages(
  connect: Connect,
  lastEventId: string | undefined,
  signal?: AbortSignal,
): AsyncGenerator<EventSourceMessage, void> {
  const hangUp = new AbortController();
  const ended = signal ? AbortSignal.any([signal, hangUp.signal]) : hangUp.signal;
  const body = await connect(lastEventId, ended);
  let silence = setTimeout(() => hangUp.abort(), LONGEST_SILENCE_MS);
  const watched = new TransformStream<string, string>({
    transform(text, onward) {
      clearTimeout(silence);
      silence = setTimeout(() => hangUp.abort(), LONGEST_SILENCE_MS);
      onward.enqueue(text);
    },
  });
  const text = body.pipeThrough(new TextDecoderStream(), { signal: ended }).pipeThrough(watched);
  const reader = text.pipeThrough(new EventSourceParserStream()).getReader();
  try {
    for (;;) {
      const { value } = await reader.read().catch(() => ({ value: undefined }));
      if (!value) return;
      yield value;
    }
  } finally {
    clearTimeout(silence);
    hangUp.abort();
  }
}
