// JSON in a string, of which parts are not known: written by Fn::ToJsonString, and read from a target's input.
import { isObject, type Json } from '../../core/util/json';
import { isPartlyKnown, isUnknown, joinTexts, partsOf, unknownFrom } from '../../core/util/unknown';
import { parseWithGaps } from '../text/json-with-gaps';

function piecesOf(value: Json): string[] {
  if (typeof value === 'string' && isPartlyKnown(value)) {
    const escaped = partsOf(value).map((part) => (isUnknown(part) ? part : JSON.stringify(part).slice(1, -1)));
    return ['"', ...escaped, '"'];
  }
  if (typeof value === 'string' && isUnknown(value)) return [value];
  if (Array.isArray(value)) return ['[', ...withCommas(value.map(piecesOf)), ']'];
  if (!isObject(value)) return [JSON.stringify(value)];
  const members = Object.entries(value).map(([key, inner = null]) => [`${JSON.stringify(key)}:`, ...piecesOf(inner)]);
  return ['{', ...withCommas(members), '}'];
}

const withCommas = (items: readonly string[][]): string[] =>
  items.flatMap((pieces, index) => (index === 0 ? pieces : [',', ...pieces]));

export const toJsonString = (value: Json): string => joinTexts(piecesOf(value));

/** A variable of an input template, which may stand inside a string or in place of a value. */
const EVENT_VARIABLE = /(<[\w.-]+>)/;

/** Tells the template's unknown values from those that each event decides. */
export const isEventVariable = (unknown: string): boolean => unknown.startsWith(unknownFrom('<'));

function withEventVariables(part: string): string[] {
  if (isUnknown(part)) return [part];
  return part.split(EVENT_VARIABLE).map((piece, index) => (index % 2 === 1 ? unknownFrom(piece) : piece));
}

/** The object that a partly known input holds, with each unknown part in its place. Undefined if it holds none. */
export function parsePartlyKnown(text: string, isInputTemplate: boolean): Json | undefined {
  const parts = partsOf(text);
  const parsed = parseWithGaps(isInputTemplate ? parts.flatMap(withEventVariables) : parts);
  return isObject(parsed) ? parsed : undefined;
}
