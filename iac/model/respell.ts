// Spells a definition's keys as the ECS API does. The field table leads the way, so keys inside free maps are left alone.
import type { Field, ObjectField } from '../../core/definition/schema/field';
import { fold } from '../../core/launcher/loose';
import { remember } from '../../core/util/collections';
import { isObject, type Json, type JsonObject } from '../../core/util/json';

/** In `json` only the letter case may differ. `hcl` is snake_case too, and wraps each block in a list. */
type Style = 'json' | 'hcl';

const spellings = new WeakMap<ObjectField, Map<string, string>>();

function apiName(field: ObjectField, key: string, style: Style): string | undefined {
  let names = spellings.get(field);
  if (!names) {
    names = new Map();
    for (const [name, { aliases = [] }] of field.fields) {
      for (const spelling of [name, ...aliases]) names.set(spelling.toLowerCase(), name);
    }
    spellings.set(field, names);
  }
  return names.get(style === 'hcl' ? fold(key) : key.toLowerCase());
}

/** Whether respelling would change nothing, which is so for most of what a plan holds as JSON. */
function isSpeltAsApi(field: Field, value: Json | undefined): boolean {
  if (typeof value !== 'object' || value === null) return true;
  if (Array.isArray(value)) return field.type !== 'list' || areSpeltAsApi(field.item, value);
  if (field.type !== 'object' || field.others) return true;
  for (const key in value) {
    const inner = field.fields.get(key);
    if (!inner || !isSpeltAsApi(inner, value[key])) return false;
  }
  return true;
}

function areSpeltAsApi(field: Field, values: readonly Json[]): boolean {
  for (const value of values) {
    if (!isSpeltAsApi(field, value)) return false;
  }
  return true;
}

export function respellObject(field: ObjectField, object: JsonObject, style: Style): JsonObject {
  if (field.others) return object;
  const entries = Object.entries(object);
  for (const entry of entries) {
    const [key, value] = entry;
    const name = field.fields.has(key) ? key : (apiName(field, key, style) ?? key);
    const inner = field.fields.get(name);
    // A second spelling of one field stays as an unknown key, so that neither value is lost.
    if (!inner || value === undefined || (name !== key && entries.some(([other]) => other === name))) continue;
    entry[0] = name;
    entry[1] = respell(inner, value, style);
  }
  return Object.fromEntries(entries);
}

export function respell(field: Field, value: Json, style: Style): Json {
  if (style === 'json' && isSpeltAsApi(field, value)) return value;
  if (field.type === 'list') {
    return Array.isArray(value) ? value.map((item) => respell(field.item, item, style)) : value;
  }
  if (field.type !== 'object') return value;
  const block = style === 'hcl' && Array.isArray(value) && value.length <= 1 ? (value[0] ?? null) : value;
  return isObject(block) ? respellObject(field, block, style) : block;
}

const snakeNames = new Map<string, string>();

/** An API name as Terraform spells it. */
export function snakeCase(name: string): string {
  return remember(snakeNames, name, () =>
    name.replace(/GiB$/, 'Gib').replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
  );
}
