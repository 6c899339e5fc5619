import { type ContainerSizes, literalName, partialName, sizeOf } from '../definition/analysis/facts';
import { isWhole, limitPlaceholders, type Placeholder, placeholderIn } from '../definition/schema/placeholders';
import { isSecretName, maskName } from '../definition/schema/redact';
import { leadingWithin } from '../util/collections';
import { isObject, type Json, someLeaf, tryParse } from '../util/json';
import { isUnknown, unknownFrom } from '../util/unknown';
import type { Overrides } from './launcher';
import { knownText, listItems, pick } from './loose';

const STRING_OR_VARIABLE = /"[^"\\]*(?:\\.[^"\\]*)*"|<[^<>\s"]+>/g;

/** Reads the JSON text of a rule's or schedule's input. A template's bare `<variables>` become unknown values. */
export function parseInput(input: Json | undefined): Json | undefined {
  if (typeof input !== 'string' || isUnknown(input)) return input;
  const json = input.replace(STRING_OR_VARIABLE, (token) =>
    token.startsWith('<') ? JSON.stringify(unknownFrom(token)) : token,
  );
  const parsed = tryParse(json);
  if (isObject(parsed)) return parsed;
  // A leaked placeholder often breaks the JSON around it, so the text is kept for it to be found.
  return unknownFrom(input);
}

/** An input is free text, in which people mix up the singular and the plural. */
export const CONTAINERS_KEYS = ['containerOverrides', 'containerOverride'];

const containersOf = (override: Json | undefined): Json[] => listItems(pick(override, ...CONTAINERS_KEYS));
const variablesOf = (container: Json): Json[] => listItems(pick(container, 'environment', 'environments'));
const commandOf = (container: Json): Json | undefined => pick(container, 'command', 'commands');

function placeholderAt(path: string, value: Json | undefined): Placeholder[] {
  const kind = placeholderIn(value);
  return kind ? [{ path, kind }] : [];
}

/** How a container or variable is named in a path. */
export function nameInPath(entry: Json): string {
  const name = knownText(pick(entry, 'name'));
  return name === undefined || placeholderIn(name) ? '?' : maskName(name);
}

function containerPlaceholders(container: Json): Placeholder[] {
  const path = `containerOverrides[${nameInPath(container)}]`;
  const inVariables = variablesOf(container).flatMap((variable) =>
    placeholderAt(`${path}.environment[${nameInPath(variable)}]`, variable),
  );
  const found = [...inVariables, ...placeholderAt(`${path}.command`, commandOf(container))];
  return found.length > 0 ? found : placeholderAt(path, container);
}

function placeholdersOf(override: Json | undefined): Placeholder[] {
  if (!placeholderIn(override)) return [];
  const containers = containersOf(override).filter((container) => !isUnknown(container));
  const found = containers.flatMap(containerPlaceholders);
  return found.length > 0 ? limitPlaceholders(found) : placeholderAt('overrides', override);
}

/** Terraform writes 0 and `""` for what is not set, and a value that is not known may turn out to be absent. */
const isSetting = (leaf: Json): boolean => leaf !== 0 && leaf !== '' && !isUnknown(leaf);

function unnamedPositions(override: Json | undefined): number[] | undefined {
  const positions = containersOf(override).flatMap((container, index) => {
    const isUnnamed = isWhole(container) && pick(container, 'name') === undefined;
    return isUnnamed && someLeaf(container, isSetting) ? [index + 1] : [];
  });
  return positions.length > 0 ? positions : undefined;
}

/** `omitted` is what a container size that is left out will be sent as. */
export function readOverrides(override: Json | undefined, omitted?: 0): Overrides {
  const containers = containersOf(override).map((container): ContainerSizes => ({
    name: literalName(pick(container, 'name')),
    partialName: partialName(pick(container, 'name')),
    cpu: sizeOf(pick(container, 'cpu')) ?? omitted,
    memory: sizeOf(pick(container, 'memory')) ?? omitted,
    memoryReservation: sizeOf(pick(container, 'memoryReservation')) ?? omitted,
  }));
  return {
    cpu: sizeOf(pick(override, 'cpu')),
    memory: sizeOf(pick(override, 'memory')),
    containers,
    placeholders: placeholdersOf(override),
    unnamed: unnamedPositions(override),
  };
}

/** The free text in an override, which an error message from AWS might echo. */
export function freeTextOf(override: Json | undefined): Json[] {
  return containersOf(override).flatMap((container) => {
    const values = variablesOf(container).map((variable) => pick(variable, 'value') ?? null);
    const names = [container, ...variablesOf(container)].map((entry) => knownText(pick(entry, 'name')) ?? '');
    return [...values, ...names.filter(isSecretName), commandOf(container) ?? null];
  });
}

const MAX_SETTINGS_BYTES = 2000;

/** The paths of the variables and commands that hold a text which passes the test, as far as they may be stored. */
export function settingsWithText(override: Json | undefined, test: (text: string) => boolean): string[] | undefined {
  const passes = (value: Json | undefined): boolean =>
    someLeaf(value, (leaf) => typeof leaf === 'string' && test(leaf));
  const paths = containersOf(override).flatMap((container) => {
    const variables = variablesOf(container).filter((variable) => passes(pick(variable, 'value')));
    const settings = variables.map((variable) => `environment[${nameInPath(variable)}]`);
    if (passes(commandOf(container))) settings.push('command');
    return settings.map((setting) => `overrides.containerOverrides[${nameInPath(container)}].${setting}`);
  });
  return paths.length > 0 ? leadingWithin(paths, MAX_SETTINGS_BYTES) : undefined;
}
