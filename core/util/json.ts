import { hash } from 'node:crypto';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const asObjects = (value: Json | undefined): JsonObject[] => asList(value).filter(isObject);
export const asText = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;
export const asTexts = (value: unknown): string[] =>
  Array.isArray(value) ? value.map(asText).filter((text) => text !== undefined) : [];
export const asNumber = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

/** Reads an own property only, so that a key such as `constructor` in a user's map is just a key. */
export const own = (object: JsonObject, key: string): Json | undefined =>
  Object.hasOwn(object, key) ? object[key] : undefined;

/** Plain assignment would swallow a key named `__proto__`. */
export function setOwn(object: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Leaves out the keys for which `change` gives undefined. */
export function mapValues(object: JsonObject, change: (value: Json, key: string) => Json | undefined): JsonObject {
  const result: JsonObject = {};
  for (const key of Object.keys(object)) {
    const value = object[key];
    const changed = value === undefined ? undefined : change(value, key);
    if (changed !== undefined) setOwn(result, key, changed);
  }
  return result;
}

export function tryParse(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && equalLists(a, b);
  return isObject(a) && isObject(b) && equalObjects(a, b);
}

function equalLists(a: readonly Json[], b: readonly Json[]): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) {
    if (!equal(a[index], b[index])) return false;
  }
  return true;
}

function equalObjects(a: JsonObject, b: JsonObject): boolean {
  let count = 0;
  for (const key in a) {
    const value = a[key];
    // No object inherits a text, so this spares the slower test for most keys.
    const isSameText = typeof value === 'string' && value === b[key];
    if (!isSameText && !(Object.hasOwn(b, key) && equal(value, b[key]))) return false;
    count++;
  }
  for (const key in b) {
    if (Object.hasOwn(b, key)) count--;
  }
  return count === 0;
}

/** Whether any scalar in the value passes the test. */
export function someLeaf(value: Json | undefined, test: (leaf: string | number | boolean) => boolean): boolean {
  if (value === undefined || value === null) return false;
  if (typeof value !== 'object') return test(value);
  if (Array.isArray(value)) {
    for (const item of value) {
      if (someLeaf(item, test)) return true;
    }
    return false;
  }
  for (const key in value) {
    if (someLeaf(value[key], test)) return true;
  }
  return false;
}

export function leaves(value: Json | undefined): string[] {
  if (value === undefined || value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leaves) : [String(value)];
}

/** Code-unit order: unlike `localeCompare`, the same on every machine. */
export const byText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

const areSorted = (keys: readonly string[]): boolean =>
  keys.every((key, index) => index === 0 || (keys[index - 1] ?? '') < key);

function hasSortedKeysThroughout(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(hasSortedKeysThroughout);
  if (!isObject(value)) return true;
  return areSorted(Object.keys(value)) && Object.values(value).every(hasSortedKeysThroughout);
}

function withSortedKeys(value: unknown): unknown {
  if (!isObject(value)) return value;
  const keys = Object.keys(value);
  return areSorted(keys) ? value : Object.fromEntries(keys.sort(byText).map((key) => [key, value[key]]));
}

/** JSON that is the same for equal values, whatever the order of their keys. */
export function stableJson(value: unknown): string {
  // A replacer makes JSON.stringify several times slower.
  if (hasSortedKeysThroughout(value)) return JSON.stringify(value ?? null);
  return JSON.stringify(value, (_key, inner: unknown) => withSortedKeys(inner));
}

export const digestText = (text: string, length: number): string => hash('sha256', text, 'base64url').slice(0, length);

export const digest = (value: unknown, length = 22): string => digestText(stableJson(value), length);

export const byteSize = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Changes each string of a value, at any depth. */
export function mapTexts(value: Json, change: (text: string) => Json): Json {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isObject(value)) return value;
  const result: JsonObject = {};
  for (const key of Object.keys(value)) setOwn(result, key, mapTexts(value[key] ?? null, change));
  return result;
}

export const childOf = (value: Json | undefined, step: string | number): Json | undefined =>
  Array.isArray(value) ? value[Number(step)] : own(asObject(value), String(step));
