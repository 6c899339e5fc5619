// Converts a launcher's attributes in a state to the shape of AWS's API, so that one table reads the settings of both.
import { sizeOf } from '../../core/definition/analysis/facts';
import { fold, pick } from '../../core/launcher/loose';
import { apiName } from '../../core/launcher/provider-spelling';
import { isObject, type Json, type JsonObject } from '../../core/util/json';

/** Terraform names a repeated block in the singular, and Pulumi names every list in the plural. `apiName` has the rest. */
const NESTED_NAMES = new Map([
  ['clientalias', 'clientAliases'],
  ['environmentfile', 'environmentFiles'],
  ['filter', 'filters'],
  ['inferenceacceleratoroverride', 'inferenceAcceleratorOverrides'],
  ['inputpaths', 'inputPathsMap'],
  ['issuercertauthority', 'issuerCertificateAuthority'],
  ['resourcerequirement', 'resourceRequirements'],
  ['secretoption', 'secretOptions'],
  ['service', 'services'],
]);

/** Terraform wraps these objects in a list. Others are wrapped too, but are only ever looked into. */
const OBJECTS = new Set([
  'accesslogconfiguration',
  'issuercertificateauthority',
  'logconfiguration',
  'networkconfiguration',
  'overrides',
  'serviceconnectconfiguration',
  'timeout',
  'tls',
]);

/** Pulumi gives these lists as their only entry. */
const LISTS = new Set(['clientaliases', 'serviceregistries']);

/** The keys inside these are the user's own. */
const FREE_MAPS = new Set(['eventpattern', 'inputpathsmap', 'options']);

/** The classic provider writes 0 for these when AWS has no value. */
const ZERO_MEANS_ABSENT = new Set([
  'containerport',
  'idletimeoutseconds',
  'ingressportoverride',
  'perrequesttimeoutseconds',
  'port',
]);

/** `name` is the attribute's folded API name. */
function attributeOf(name: string, written: Json): Json {
  if (FREE_MAPS.has(name)) return written;
  if (written === '' || (ZERO_MEANS_ABSENT.has(name) && sizeOf(written) === 0)) return null;

  let value = written;
  if (OBJECTS.has(name) && Array.isArray(value)) value = value[0] ?? null;
  if (LISTS.has(name) && isObject(value)) value = [value];
  if (Array.isArray(value)) return value.map((item) => (isObject(item) ? toApiForm(item) : item));
  if (!isObject(value)) return value;

  if (name === 'serviceconnectconfiguration' && pick(value, 'enabled') === false) return null;
  return toApiForm(value);
}

export function toApiForm(attributes: JsonObject): JsonObject {
  const entries = Object.entries(attributes).map(([key, value = null]): [string, Json] => {
    const name = NESTED_NAMES.get(fold(key)) ?? apiName(key);
    return [name, attributeOf(fold(name), value)];
  });
  return Object.fromEntries(entries);
}
