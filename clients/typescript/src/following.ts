import { EventSourceParserStream, type EventSourceMessage } from "eventsource-parser/stream";
import { MatchmakerError } from "./errors.js";
import type { TicketState, TicketUpdate } from "./models.js";
import { backOff } from "./transport.js";

// The server writes something every 15 s, so a longer silence is a connection that died unnoticed.
const LONGEST_SILENCE_MS = 45_000;

type Connect = (lastEventId: string | undefined, signal: AbortSignal) => Promise<ReadableStream<BufferSource>>;

/** A ticket's updates, each event once and in order, over as many connections as it takes. */
export async function* follow(connect: Connect, signal?: AbortSignal): AsyncGenerator<TicketUpdate, void> {
  let lastEventId: string | undefined;
  for (let failures = 0; ; failures++) {
    let retryAfter: number | undefined;
    let last: TicketUpdate | undefined;
    try {
      for await (const { id, event, data } of messages(connect, lastEventId, signal)) {
        failures = 0;
        lastEventId = id ?? lastEventId;
        // After a gap the server sends the state again, which is all that a ticket's follower needs.
        if (!event || event.startsWith("stream.")) continue;
        const update: TicketUpdate = event === "ticket.state" ? { type: event, data: JSON.parse(data) } : JSON.parse(data);
        if (update.type === "ticket.state") last = update;
        yield update;
      }
    } catch (error) {
      if (!(error instanceof MatchmakerError && error.transient)) throw error;
      retryAfter = error.retryAfter;
    }
    if (last?.type === "ticket.state" && settled(last.data)) return;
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
