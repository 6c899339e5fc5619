// The canonical forms of a launcher's settings. Two values that mean the same have the same form.
import { sizeOf } from '../definition/analysis/facts';
import { unique } from '../util/collections';
import { byText, isObject, type Json, mapValues, stableJson, tryParse } from '../util/json';
import { iso, parseTime } from '../util/time';
import { fold, isPresent, knownText, listItems, pick } from './loose';

/** Gives undefined for a value that says nothing. */
export type Canonicalize = (value: Json) => Json | undefined;

/** Without empty values, and with every key in one case. The order of lists is kept. */
export function anySpelling(value: Json): Json | undefined {
  if (!isPresent(value)) return undefined;
  if (Array.isArray(value)) return value.map((item) => anySpelling(item) ?? null);
  if (!isObject(value)) return value;
  const entries = Object.entries(mapValues(value, anySpelling));
  return Object.fromEntries(entries.map(([key, inner]) => [fold(key), inner]));
}

const sorted = (items: readonly Json[]): Json[] => items.toSorted((a, b) => byText(stableJson(a), stableJson(b)));

export function unordered(value: Json): Json | undefined {
  const items = unique(listItems(value).map((item) => anySpelling(item) ?? null)).filter(isPresent);
  return items.length > 0 ? sorted(items) : undefined;
}

/** `2048` and `"2048"` are the same size. One that is resolved for each event stays as it is written. */
export function size(value: Json): Json {
  const number = sizeOf(value);
  return typeof number === 'number' ? number : value;
}

/** AWS takes no count below 1. Terraform writes 0 for one that is left out. */
export const taskCount: Canonicalize = (value) => (value === 0 ? undefined : size(value));

/** A template may put a boolean in quotes. */
export const flag = (value: Json): Json => (value === 'true' || value === 'false' ? value === 'true' : value);

/** ECS takes `host` for `instanceId`, and Terraform writes `MEMORY` in lower case. */
export const placementStrategy = (value: Json): Json =>
  stableJson(value).toLowerCase().replaceAll('"host"', '"instanceid"');

export const time = (value: Json): Json => iso(parseTime(value)) ?? value;

/** `rate(1 days)` and `rate( 1 day )` are the same, and a cron expression's names may be in any case. */
export function scheduleExpression(value: Json): Json {
  const text = knownText(value);
  if (text === undefined) return value;
  const spaced = text.trim().replace(/\s+/g, ' ').replace('( ', '(').replace(' )', ')');
  const [, count, unit] = /^rate\((\d+) (minute|hour|day)s?\)$/.exec(spaced) ?? [];
  if (count && unit) return count === '1' ? `rate(1 ${unit})` : `rate(${count} ${unit}s)`;
  return spaced.replace(/(?<=^cron)\(.*/, (fields) => fields.toUpperCase());
}

function withUnorderedLists(value: Json): Json {
  if (Array.isArray(value)) return sorted(value.map(withUnorderedLists));
  if (!isObject(value)) return value;
  // A numeric comparison is the one list whose order counts.
  return mapValues(value, (inner, key) => (key === 'numeric' ? inner : withUnorderedLists(inner)));
}

/** An event pattern is JSON text, whose lists are alternatives. */
export function eventPattern(value: Json): Json {
  const parsed = typeof value === 'string' ? tryParse(value) : undefined;
  return withUnorderedLists(parsed ?? value);
}

/** Its services, aliases and secret options have no order. */
export function serviceConnect(value: Json): Json | undefined {
  const spelt = anySpelling(value);
  return spelt === undefined ? undefined : withUnorderedLists(spelt);
}

export function pipeFilters(value: Json): Json | undefined {
  const patterns = listItems(value).map((filter) => eventPattern(pick(filter, 'pattern') ?? null));
  return patterns.length > 0 ? sorted(patterns) : undefined;
}

const scalarText = (holder: Json, name: string): string | undefined => {
  const value = pick(holder, name);
  return typeof value === 'object' ? undefined : value?.toString();
};

/** A list whose entries are each shown as a phrase. */
const phrases =
  (phrase: (entry: Json) => string): Canonicalize =>
  (value) =>
    unordered(listItems(value).map((entry) => (isObject(entry) ? phrase(entry) : entry)));

export const capacityProviders = phrases((entry) => {
  const [provider = '?', weight = '0', base = '0'] = ['capacityProvider', 'weight', 'base'].map((name) =>
    scalarText(entry, name),
  );
  return base === '0' ? `${provider} weight ${weight}` : `${provider} weight ${weight} base ${base}`;
});

const withoutArnPrefix = (arn: string): string => arn.replace(/^arn:([^:]*:){4}/, '');

function endpointPhrase(entry: Json, names: readonly (string | undefined)[]): string {
  const targets = names.flatMap((name) => name ?? []).map(withoutArnPrefix);
  const container = [
    scalarText(entry, 'containerName'),
    scalarText(entry, 'containerPort') ?? scalarText(entry, 'port'),
  ];
  const parts = [targets.sort(byText).join(' or '), container.filter(Boolean).join(':')];
  return parts.filter(Boolean).join(' to ');
}

/** A blue/green deployment swaps its two target groups, so they have no order. */
export const loadBalancers = phrases((entry) => {
  const alternate = scalarText(pick(entry, 'advancedConfiguration') ?? null, 'alternateTargetGroupArn');
  return endpointPhrase(entry, [scalarText(entry, 'targetGroupArn'), alternate, scalarText(entry, 'loadBalancerName')]);
});

export const serviceRegistries = phrases((entry) => endpointPhrase(entry, [scalarText(entry, 'registryArn')]));
