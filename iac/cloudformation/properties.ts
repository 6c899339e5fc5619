// A launcher's resolved properties, in the form that its descriptor reads.
import { LAUNCHER_DESCRIPTORS } from '../../core/kinds';
import { stateMachineDescriptor } from '../../core/kinds/state-machine/launcher';
import { isRunTask, type LauncherDescriptor } from '../../core/launcher/descriptor';
import { asObject, digest, isObject, type Json, type JsonObject, mapTexts, mapValues } from '../../core/util/json';
import { fillGaps, isPartlyKnown, isUnknown, partsOf, shownText, unknownFrom } from '../../core/util/unknown';
import { toApiShape } from '../model/api-shape';
import { parseWithGaps } from '../text/json-with-gaps';

/**
 * The same resolved properties, with each unknown part of the definition moved into `DefinitionSubstitutions`. The
 * definition can then be parsed, and still says where each state's task definition comes from.
 */
function withPlainDefinition(properties: JsonObject): JsonObject {
  const substitutions = { ...asObject(properties.DefinitionSubstitutions) };

  function toVariable(unknown: string): string {
    const name = digest(unknown);
    substitutions[name] = unknown;
    return `\${${name}}`;
  }

  const toPlain = (text: string): string => fillGaps(text, toVariable);
  const { Definition = null, DefinitionString = null } = properties;
  return {
    ...properties,
    Definition: mapTexts(Definition, toPlain),
    DefinitionString: mapTexts(DefinitionString, toPlain),
    DefinitionSubstitutions: substitutions,
  };
}

export const DESCRIPTORS_BY_TYPE: ReadonlyMap<unknown, LauncherDescriptor> = new Map<unknown, LauncherDescriptor>(
  LAUNCHER_DESCRIPTORS.map((descriptor) => [descriptor.types.cloudFormation, descriptor]),
).set('AWS::Serverless::StateMachine', stateMachineDescriptor);

/** A variable of an input template, which may stand inside a string or in place of a value. */
const EVENT_VARIABLE = /(<[\w.-]+>)/;

/** Tells the template's unknown values from those that each event decides. */
export const isEventVariable = (unknown: string): boolean => unknown.startsWith(unknownFrom('<'));

function withEventVariables(part: string): string[] {
  if (isUnknown(part)) return [part];
  return part.split(EVENT_VARIABLE).map((piece, index) => (index % 2 === 1 ? unknownFrom(piece) : piece));
}

/** The object that a partly known input holds, with each unknown part in its place. Undefined if it holds none. */
function parsePartlyKnown(text: string, isInputTemplate: boolean): Json | undefined {
  const parts = partsOf(text);
  const parsed = parseWithGaps(isInputTemplate ? parts.flatMap(withEventVariables) : parts);
  return isObject(parsed) ? parsed : undefined;
}

/** A target's input and ARN say something even with gaps in them. */
function readAroundGaps(value: Json, key = ''): Json {
  if (Array.isArray(value)) return value.map((item) => readAroundGaps(item));
  if (isObject(value)) return mapValues(value, readAroundGaps);
  if (typeof value !== 'string' || !isPartlyKnown(value)) return value;
  if (key === 'Input' || key === 'InputTemplate') return parsePartlyKnown(value, key === 'InputTemplate') ?? value;
  return key === 'Arn' && isRunTask(shownText(value)) ? shownText(value) : value;
}

export function launcherProperties(descriptor: LauncherDescriptor, resolved: Json | undefined): JsonObject {
  const properties = asObject(resolved);
  const plain = descriptor === stateMachineDescriptor ? withPlainDefinition(properties) : readAroundGaps(properties);
  return toApiShape(asObject(plain));
}
