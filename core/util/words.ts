import { distance } from 'fastest-levenshtein';
import { unique } from './collections';
import { DAY, HOUR, MINUTE } from './time';

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  // Cutting a surrogate pair in half would make text that SNS refuses.
  const start = text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '');
  return `${start}…`;
}

/** Joins items with commas, and starts a new line rather than pass `width`. */
export function joinInLines(items: readonly string[], width: number): string[] {
  const lines: string[] = [];
  let line = '';
  for (const item of items) {
    if (line === '') {
      line = item;
    } else if (`${line}, ${item},`.length <= width) {
      line += `, ${item}`;
    } else {
      lines.push(`${line},`);
      line = item;
    }
  }
  return line === '' ? lines : [...lines, line];
}

/** Spells out control and direction characters, so that a name cannot break a line or drive a terminal. */
export const printable = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Cs}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export function ago(time: string, now: number): string {
  const age = now - Date.parse(time);
  if (age < -MINUTE || age >= 30 * DAY) return time.slice(0, 10);
  if (age < MINUTE) return 'just now';
  if (age < HOUR) return `${plural(Math.floor(age / MINUTE), 'minute')} ago`;
  if (age < DAY) return `${plural(Math.floor(age / HOUR), 'hour')} ago`;
  return `${plural(Math.floor(age / DAY), 'day')} ago`;
}

/** `2026-03-02 09:00 UTC`, from an ISO time in UTC. */
export const timestamp = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`;

/** The same with seconds, since the order of a deploy and an alarm may turn on them. */
export const exactTime = (time: string): string => `${time.slice(0, 19).replace('T', ' ')} UTC`;

/** `a, b and 3 more`: the first `max` items, and a count of the rest. */
export function shortList(items: readonly string[], max: number): string {
  const first = items.slice(0, max).join(', ');
  return items.length > max ? `${first} and ${items.length - max} more` : first;
}

const DIGEST = /(?<=sha256:)[\da-f]{64}\b/g;
const MIN_LENGTH = 12;

/** Cuts each image digest in `text` to 12 characters, or to as many as tell apart the digests in `context`. */
export function shortDigests(text: string, context = text): string {
  const digests = unique(context.match(DIGEST) ?? []);
  const tellsApart = (length: number): boolean =>
    unique(digests.map((digest) => digest.slice(0, length))).length === digests.length;
  let length = MIN_LENGTH;
  while (!tellsApart(length)) length++;
  return text.replace(DIGEST, (digest) => digest.slice(0, length));
}

/** The candidate closest in spelling, whatever the letter case. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const gap = (candidate: string): number => distance(word.toLowerCase(), candidate.toLowerCase());
  // By edit distance alone, "interval" would be nearer to "reveal" than to "intervalMinutes".
  const containing = candidates.filter(
    (candidate) => word.length > 2 && candidate.toLowerCase().includes(word.toLowerCase()),
  );
  return (containing.length > 0 ? containing : candidates).toSorted((a, b) => gap(a) - gap(b))[0];
}
