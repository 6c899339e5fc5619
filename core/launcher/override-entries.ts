// The parts of a task override that the field table cannot list: containers, variables, and keys that it does not know.
import { isObject, type Json } from '../util/json';
import { clip } from '../util/words';
import { CONTAINER_SIZES, LAUNCHER_FIELDS, mayHoldSecret } from './fields';
import { isPresent, isSpellingOf, listItems, pick } from './loose';
import { CONTAINERS_KEYS, nameInPath } from './overrides';
import { anySpelling, size } from './values';

export interface SettingEntry {
  readonly path: string;
  readonly value: Json | undefined;
  readonly written?: Json;
}

const MAX_NAME_LENGTH = 80;
const TASK_KEYS = LAUNCHER_FIELDS.flatMap(({ from: [part, key] }) => (part === 'override' ? String(key) : []));

const CONTAINER_KEYS = ['name', 'command', 'commands', 'environment', 'environments', ...CONTAINER_SIZES];

/** Whatever else the holder has, or all of it if it is chosen for each event. Even its keys may be free text. */
function otherSettings(path: string, holder: Json, knownKeys: readonly string[]): SettingEntry {
  if (!isObject(holder)) return { path, value: holder };
  const others = Object.entries(holder).filter(([key]) => !isSpellingOf(key, knownKeys));
  return { path: `${path} (other settings)`, value: anySpelling(Object.fromEntries(others)) };
}

/** A list that is chosen for each event counts as one entry. */
function listIn(holder: Json, ...keys: string[]): Json[] {
  const value = isObject(holder) ? pick(holder, ...keys) : undefined;
  return value === undefined || Array.isArray(value) ? listItems(value) : [value];
}

const labelOf = (entry: Json): string => clip(nameInPath(entry), MAX_NAME_LENGTH);

function variableEntry(containerPath: string, variable: Json): SettingEntry {
  const value = isObject(variable) ? [pick(variable, 'name') ?? '', pick(variable, 'value') ?? ''] : variable;
  return { path: `${containerPath}.environment[${labelOf(variable)}]`, value };
}

function containerEntries(container: Json): SettingEntry[] {
  const path = `overrides.containerOverrides[${labelOf(container)}]`;
  const rest = otherSettings(path, container, CONTAINER_KEYS);
  if (!isObject(container)) return [rest];

  const sizes = CONTAINER_SIZES.map((name) => {
    const value = pick(container, name);
    return { path: `${path}.${name}`, value: value === undefined ? undefined : size(value) };
  });
  const command = pick(container, 'command', 'commands');
  return [
    ...sizes,
    { path: `${path}.command`, value: isPresent(command) ? command : undefined },
    ...listIn(container, 'environment', 'environments').map((variable) => variableEntry(path, variable)),
    rest,
  ];
}

export function overrideEntries(override: Json | undefined): SettingEntry[] {
  if (override === undefined || override === null) return [];
  const containers = listIn(override, ...CONTAINERS_KEYS).flatMap(containerEntries);
  return [...containers, otherSettings('overrides', override, [...TASK_KEYS, ...CONTAINERS_KEYS])];
}

/** What an override holds that may be a secret, apart from its variables. */
export function hiddenInOverride(override: Json | undefined): Json[] {
  const hidden = overrideEntries(override).filter(({ path }) => mayHoldSecret(path) && !path.includes('.environment['));
  return hidden.map(({ value = null }) => value);
}
