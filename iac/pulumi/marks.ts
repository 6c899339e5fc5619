// Pulumi marks unknown and secret values in place.
import {
  asList,
  asObject,
  asText,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  own,
  tryParse,
} from '../../core/util/json';
import { UNKNOWN } from '../../core/util/unknown';
import { sensitiveParts } from '../model/resource';

const UNKNOWN_MARK = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';
const SIGNATURE_KEY = '4dabf18193072939515e22adb298388d';
const BOOKKEEPING = new Set(['__defaults', '__meta', '__inputs', '__pulumi_raw_state_delta', '__createBeforeDelete']);

const isSecret = (value: Json | undefined): boolean => value === '[secret]' || SIGNATURE_KEY in asObject(value);

/** A secret that the file does not show is unknown. One that it shows goes into `sensitive`. */
function unmarkSecret(secret: JsonObject, sensitive: Set<string>): Json {
  const shown = secret.value ?? tryParse(asText(secret.plaintext) ?? '');
  if (shown === undefined) return UNKNOWN;
  const plain = unmark(shown, sensitive);
  for (const part of sensitiveParts(plain)) sensitive.add(part);
  return plain;
}

/** Removes Pulumi's own marks, and adds each secret to `sensitive`. */
export function unmark(value: Json, sensitive: Set<string>): Json {
  if (value === UNKNOWN_MARK || value === '[secret]') return UNKNOWN;
  if (Array.isArray(value)) return value.map((item) => unmark(item, sensitive));
  if (!isObject(value)) return value;
  if (SIGNATURE_KEY in value) return unmarkSecret(value, sensitive);
  return mapValues(value, (inner, key) => (BOOKKEEPING.has(key) ? undefined : unmark(inner, sensitive)));
}

/** `value` as an export would give it with its secrets encrypted. What is secret in `twin` counts too. */
export function masked(value: Json, twin?: Json): Json {
  if (isSecret(value) || isSecret(twin)) return UNKNOWN;
  if (Array.isArray(value)) return value.map((item, index) => masked(item, asList(twin)[index]));
  if (!isObject(value)) return value;
  return mapValues(value, (inner, key) => (BOOKKEEPING.has(key) ? undefined : masked(inner, own(asObject(twin), key))));
}
