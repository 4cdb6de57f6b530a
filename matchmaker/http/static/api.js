// Reads the server, with the key if there is one. Paths are relative, so a proxy may add a prefix.

const STORED_KEY = "matchmaker.key";
const TIMEOUT_MS = 8000;

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const hasKey = () => sessionStorage.getItem(STORED_KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(STORED_KEY, key);

// A template tag that keeps each value to one path segment.
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export async function get(url) {
  const key = sessionStorage.getItem(STORED_KEY);
  if (key !== null && !/^[!-~]+$/.test(key)) throw new Refusal("unauthorized", "A key is ASCII without spaces.");
  let response;
  try {
    response = await fetch(url, {
      headers: key === null ? {} : { Authorization: `Bearer ${key}` },
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch {
    throw new Refusal("unreachable", "The server does not answer");
  }
  const body = await response.json().catch(() => null);
  if (response.ok && body !== null) return body;
  throw new Refusal(body?.code ?? "unreachable", body?.message ?? `The server answered with status ${response.status}`);
}

// Null for what does not exist, or no longer does.
export function find(url) {
  return get(url).catch((error) => {
    if (error.code !== "not_found") throw error;
    return null;
  });
}
