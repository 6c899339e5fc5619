// The tags by which findings are routed to their owners.
import { unique } from './collections';
import { asObjects, type Json } from './json';

/** The values under each key. Services of several teams may run one family, so there can be more than one. */
export type Tags = Readonly<Record<string, readonly string[]>>;

/** Bounds what is stored and sent. */
const MAX_VALUES_PER_KEY = 20;

export const tagValues = (tags: Tags, key: string): readonly string[] =>
  Object.hasOwn(tags, key) ? (tags[key] ?? []) : [];

/** Of a list as ECS gives it, only those with one of the keys. Any other tag might hold a secret. */
export function pickTags(list: Json | undefined, keys: readonly string[]): Tags {
  const entries: [string, string[]][] = [];
  for (const { key, value = '' } of asObjects(list)) {
    if (typeof key === 'string' && typeof value === 'string' && keys.includes(key)) entries.push([key, [value]]);
  }
  return Object.fromEntries(entries);
}

export function mergeTags(all: readonly Tags[]): Tags {
  const keys = unique(all.flatMap((tags) => Object.keys(tags))).sort();
  const valuesOf = (key: string): string[] => unique(all.flatMap((tags) => tagValues(tags, key))).sort();
  return Object.fromEntries(keys.map((key) => [key, valuesOf(key).slice(0, MAX_VALUES_PER_KEY)]));
}

/** Each key's values are those of the services, or else the definition's. Undefined stands for tags that were not read. */
export function ownerTags(services: readonly (Tags | undefined)[], definition: Tags | undefined): Tags | undefined {
  const readServices = services.filter((tags) => tags !== undefined);
  const tags = { ...definition, ...mergeTags(readServices) };
  const isAllRead = definition !== undefined && readServices.length === services.length;
  return isAllRead || Object.keys(tags).length > 0 ? tags : undefined;
}
