// Divides the index into shards. Each keeps its range of names from one scan to the next, so a change rewrites only its own.
import { deflateSync, inflateSync } from 'node:zlib';
import { byText } from '../../core/util/json';
import { isFamilyKey, launcherIdOfKey } from './keys';
import type { Summary } from './summary';

/**
 * A shard holds at least this many entries, and fewer than twice as many. A change rewrites a whole shard, and DynamoDB
 * bills each KB of that. Smaller ones compress worse, and every scan reads all.
 */
const MIN_ENTRIES = 100;
/** An item holds 400 KB. Only long tags that do not compress can take a shard this far. */
const MAX_BYTES = 350_000;

/** A row's key with its summary, or a resource's address with its version. */
export type Entry = readonly [string, Summary | string];

export interface Shard {
  /** Its first entry. */
  readonly start: Entry;
  readonly data: string;
}

/** What entries are sorted by. A version follows its launcher, so that the two come and go in the same shard. */
function nameOf([key, value]: Entry): string {
  if (typeof value === 'string') return `${key} version`;
  return isFamilyKey(key) ? key : launcherIdOfKey(key);
}

const compress = (entries: readonly Entry[]): string => deflateSync(JSON.stringify(entries)).toString('base64');

/**
 * Gives no entries for a damaged shard. Inflating verifies a checksum, so what comes out is what `compress` was given.
 * Every scan would pay for a schema check.
 */
export function decompress(data: string): Entry[] {
  try {
    return JSON.parse(inflateSync(Buffer.from(data, 'base64')).toString()) as Entry[];
  } catch {
    return [];
  }
}

/** Cuts where the stored shards begin. A range that has become too small is joined to the next, or else to the one before. */
function rangesOf(entries: readonly Entry[], starts: readonly Entry[]): Entry[][] {
  const named = entries.map((entry) => ({ entry, name: nameOf(entry) })).sort((a, b) => byText(a.name, b.name));
  const cuts = starts.map(nameOf).sort(byText).slice(1);
  const ranges: Entry[][] = [];
  let range: Entry[] = [];
  for (const { entry, name } of named) {
    while (cuts[0] !== undefined && byText(cuts[0], name) <= 0) {
      cuts.shift();
      if (range.length < MIN_ENTRIES) continue;
      ranges.push(range);
      range = [];
    }
    range.push(entry);
  }
  if (range.length < MIN_ENTRIES) range = [...(ranges.pop() ?? []), ...range];
  return [...ranges, range];
}

function divide(entries: readonly Entry[], count: number): Shard[] {
  const placeOf = (part: number): number => Math.floor((part * entries.length) / count);
  const parts = Array.from({ length: count }, (_, part) => entries.slice(placeOf(part), placeOf(part + 1)));
  return parts.flatMap((part) => {
    const [start] = part;
    if (!start) return [];
    const data = compress(part);
    return data.length > MAX_BYTES && part.length > 1 ? divide(part, 2) : [{ start, data }];
  });
}

/** `starts` holds the first entry of each stored shard. */
export function toShards(entries: readonly Entry[], starts: readonly Entry[]): Shard[] {
  return rangesOf(entries, starts).flatMap((range) => {
    const count = Math.max(1, Math.floor(range.length / MIN_ENTRIES));
    return divide(range, count);
  });
}
