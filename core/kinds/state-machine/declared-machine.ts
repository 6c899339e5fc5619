// A state machine's definition as a file gives it: as an object or as text, with `${variables}` to be filled in.
import { isPresent, knownText, pick } from '../../launcher/loose';
import { asObject, isObject, type Json, type JsonObject, mapTexts, own, tryParse } from '../../util/json';
import { isUnknown, joinTexts, unknownFrom } from '../../util/unknown';
import { hasStates } from './states-language';

const VARIABLE = /\$\{([^{}"]+)\}/g;
const STRING_OR_VARIABLE = /"[^"\\]*(?:\\.[^"\\]*)*"|\$\{[^{}"]+\}/g;

export const variablesIn = (text: string): string[] => [...text.matchAll(VARIABLE)].map(([, name = '']) => name);

/** Variables whose value is not known stay as they are. */
function substitute(text: string, substitutions: JsonObject): string {
  return text.replace(VARIABLE, (variable, name: string) => {
    const value = own(substitutions, name);
    const isKnown = value !== undefined && typeof value !== 'object' && !isUnknown(value);
    return isKnown ? String(value) : variable;
  });
}

/** A variable that stands for a number or a list is not valid JSON until it is quoted. */
function parseWithVariables(text: string): Json | undefined {
  return tryParse(text.replace(STRING_OR_VARIABLE, (token) => (token.startsWith('$') ? JSON.stringify(token) : token)));
}

const writtenForms = (machine: JsonObject): (Json | undefined)[] => [
  pick(machine, 'definition'),
  pick(machine, 'definitionString'),
];

/** Undefined if the file does not show the states. */
export function declaredDefinition(machine: JsonObject): JsonObject | undefined {
  const substitutions = asObject(pick(machine, 'definitionSubstitutions'));
  const definitions = writtenForms(machine).map((written) => {
    if (isObject(written)) return mapTexts(written, (text) => substitute(text, substitutions));
    return parseWithVariables(substitute(knownText(written) ?? '', substitutions));
  });
  return definitions.find(hasStates);
}

function withGaps(text: string): string {
  // The variables' names come at the odd places.
  const pieces = text.split(VARIABLE);
  return joinTexts(pieces.map((piece, index) => (index % 2 === 1 ? unknownFrom(piece) : piece)));
}

/** Makes each variable unknown that is still there. */
export function markVariables(request: Json): Json {
  return mapTexts(request, (text) => (isUnknown(text) ? text : withGaps(text)));
}

/** Why `declaredDefinition` gave nothing. */
export function whyNoDefinition(machine: JsonObject): string {
  const location = pick(machine, 'definitionS3Location', 'definitionUri');
  if (isPresent(location) && !isUnknown(location)) {
    return 'its definition is in another file or in S3; check that file too';
  }
  const forms = writtenForms(machine);
  if (forms.includes('{}')) return 'its definition was left out; describe it without --included-data METADATA_ONLY';
  const isOneVariable = (form: Json | undefined): boolean => knownText(form)?.replace(VARIABLE, '') === '';
  if (forms.some(isUnknown) || forms.some(isOneVariable)) {
    return 'its definition is encrypted, or known only after apply';
  }
  return 'its definition is not JSON with "States" in it';
}
