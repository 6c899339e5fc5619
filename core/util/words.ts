import { distance } from 'fastest-levenshtein';
import { unique } from './collections';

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

export function firstLines(lines: readonly string[], max: number): string[] {
  return lines.length > max ? [...lines.slice(0, max), `and ${lines.length - max} more`] : [...lines];
}
