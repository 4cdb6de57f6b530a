// Calls the server, with the key if there is one. Paths are relative, so a proxy may add a prefix.

const STORED_KEY = "matchmaker.key";
const READ_MS = 8000;
const WRITE_MS = 60_000;

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const hasKey = () => sessionStorage.getItem(STORED_KEY) !== null;
export const dropKey = () => sessionStorage.removeItem(STORED_KEY);
export const setKey = (key) => sessionStorage.setItem(STORED_KEY, key);

// A template tag that keeps each value to one path segment.
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

async function call(method, url, sent) {
  const key = sessionStorage.getItem(STORED_KEY);
  if (key !== null && !/^[!-~]+$/.test(key)) throw new Refusal("unauthorized", "A key is ASCII without spaces.");
  let response;
  try {
    response = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json", ...(key !== null && { Authorization: `Bearer ${key}` }) },
      body: JSON.stringify(sent),
      cache: "no-store",
      signal: AbortSignal.timeout(method === "GET" ? READ_MS : WRITE_MS),
    });
  } catch {
    throw new Refusal("unreachable", "The server does not answer");
  }
  if (response.status === 204) return null;
  const body = await response.json().catch(() => null);
  if (response.ok && body !== null) return body;
  throw new Refusal(body?.code ?? "unreachable", body?.message ?? `The server answered with status ${response.status}`);
}

export const get = (url) => call("GET", url);

export const post = (url, sent) => call("POST", url, sent);

// Null for what does not exist, or no longer does.
export function find(url) {
  return get(url).catch((error) => {
    if (error.code !== "not_found") throw error;
    return null;
  });
}
