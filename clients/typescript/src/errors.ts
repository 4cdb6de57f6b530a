import type { Problem } from "./models.js";

/** A refusal, or no answer at all. Branch on `code`; the message is for people. */
export class MatchmakerError extends Error {
  override readonly name = "MatchmakerError";
  readonly code: string;
  /** The HTTP status; 0 if no answer came. */
  readonly status: number;
  /** With `already_queued`: the ticket that the player holds. */
  readonly ticketId?: string;
  /** Seconds to wait before trying again. */
  readonly retryAfter?: number;

  constructor(problem: Problem, status: number, options?: ErrorOptions) {
    super(problem.message, options);
    this.code = problem.code;
    this.status = status;
    this.ticketId = problem.ticket_id ?? undefined;
    this.retryAfter = problem.retry_after ?? undefined;
  }

  /** Whether the same call may succeed shortly. */
  get transient(): boolean {
    return this.code === "unavailable" || this.code === "rate_limited";
  }
}

export function noAnswer(cause: unknown): MatchmakerError {
  return new MatchmakerError({ code: "unavailable", message: "the matchmaker did not answer" }, 0, { cause });
}

export async function refusalIn(response: Response): Promise<MatchmakerError> {
  const { status } = response;
  const body = (await response.json().catch(() => null)) as Partial<Problem> | null;
  // A proxy in front of the matchmaker answers in its own words.
  const code = status === 429 ? "rate_limited" : status >= 502 ? "unavailable" : "error";
  const retry_after = Number(response.headers.get("retry-after")) || null;
  return new MatchmakerError({ code, message: `HTTP ${status}`, retry_after, ...body }, status);
}
