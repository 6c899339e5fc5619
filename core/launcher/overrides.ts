import { type ContainerSizes, literalName, sizeOf } from '../definition/facts';
import { type Placeholder, placeholderIn } from '../definition/placeholders';
import { isObject, type Json, tryParse } from '../util/json';
import { isUnknown, UNKNOWN } from '../util/unknown';
import type { Overrides } from './launcher';
import { entriesOf, knownText, pick } from './loose';

const STRING_OR_PLACEHOLDER = /"[^"\\]*(?:\\.[^"\\]*)*"|<[^<>\s"]+>/g;

/** Reads the JSON text of a rule's or schedule's input. A template's bare `<placeholders>` become unknown values. */
export function parseInput(input: Json | undefined): Json | undefined {
  if (typeof input !== 'string' || isUnknown(input)) return input;
  const parsed = tryParse(
    input.replace(STRING_OR_PLACEHOLDER, (token) => (token.startsWith('<') ? JSON.stringify(UNKNOWN) : token)),
  );
  return isObject(parsed) ? parsed : UNKNOWN;
}

const containerEntries = (override: Json | undefined): Json[] =>
  entriesOf(pick(override, 'containerOverrides', 'containerOverride'));
const variables = (container: Json): Json[] => entriesOf(pick(container, 'environment', 'environments'));

function placeholdersOf(override: Json | undefined): Placeholder[] {
  const at = (path: string, value: Json | undefined): Placeholder[] => {
    const kind = placeholderIn(value);
    return kind ? [{ path, kind }] : [];
  };
  const label = (entry: Json): string =>
    (placeholderIn(pick(entry, 'name')) ? undefined : knownText(pick(entry, 'name'))) ?? '?';
  const found = containerEntries(override).flatMap((container) => {
    const path = `containerOverrides[${label(container)}]`;
    const inner = [
      ...variables(container).flatMap((variable) => at(`${path}.environment[${label(variable)}]`, variable)),
      ...at(`${path}.command`, pick(container, 'command', 'commands')),
    ];
    return inner.length > 0 ? inner : at(path, container);
  });
  return (found.length > 0 ? found : at('overrides', override)).slice(0, 20);
}

/** `omitted` is what a container size that is left out will be sent as. */
export function readOverrides(override: Json | undefined, omitted?: 0): Overrides {
  const containers = containerEntries(override).map((container): ContainerSizes => ({
    name: literalName(pick(container, 'name')),
    cpu: sizeOf(pick(container, 'cpu')) ?? omitted,
    memory: sizeOf(pick(container, 'memory')) ?? omitted,
    memoryReservation: sizeOf(pick(container, 'memoryReservation')) ?? omitted,
  }));
  return {
    cpu: sizeOf(pick(override, 'cpu')),
    memory: sizeOf(pick(override, 'memory')),
    containers,
    placeholders: placeholdersOf(override),
  };
}

/** The free text in an override, which an error message from AWS might echo. */
export const freeTextOf = (override: Json | undefined): Json[] =>
  containerEntries(override).flatMap((container) => [
    ...variables(container).map((variable) => pick(variable, 'value') ?? null),
    pick(container, 'command', 'commands') ?? null,
  ]);
