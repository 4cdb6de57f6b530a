// Numbers and times as people read them. What is unknown is a dash, never a zero.

const UNKNOWN = "–";
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const small = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const number = (value) => (value == null ? UNKNOWN : (Math.abs(value) < 10 ? small : whole).format(value));
export const compact = (value) => short.format(value);
export const rating = (value) => String(Math.round(value));
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
export const words = (name) => name.replaceAll("_", " ");
export const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString("en-GB");

export function duration(seconds) {
  if (seconds == null) return UNKNOWN;
  if (seconds > 0 && seconds < 0.1) return "<0.1 s";
  if (seconds < 120) return `${number(Math.max(seconds, 0))} s`;
  return seconds < 7200 ? `${number(seconds / 60)} min` : `${number(seconds / 3600)} h`;
}
