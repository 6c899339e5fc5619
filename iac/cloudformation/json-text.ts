// JSON in a string, of which parts are not known: written by Fn::ToJsonString, and read from a target's input.
import { parseInput } from '../../core/launcher/overrides';
import { isObject, type Json, mapTexts } from '../../core/util/json';
import { fillGaps, isPartlyKnown, isUnknown, joinTexts, partsOf, unknownFrom } from '../../core/util/unknown';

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

/** The object that a partly known input holds, with each unknown part in its place. Undefined if it holds none. */
export function parsePartlyKnown(text: string): Json | undefined {
  const gaps = new Map<string, string>();
  // An input template's variables may stand inside a string or in place of a value, and so may these.
  const template = fillGaps(text, (unknown) => {
    const variable = `<unknown-${gaps.size}>`;
    gaps.set(variable, unknown);
    return variable;
  });
  const parsed = parseInput(template);
  if (!isObject(parsed)) return undefined;

  const bareGaps = new Map([...gaps].map(([variable, unknown]) => [unknownFrom(variable), unknown]));
  return mapTexts(parsed, (inner) => {
    if (isUnknown(inner)) return bareGaps.get(inner) ?? inner;
    return joinTexts(inner.split(/(<unknown-\d+>)/).map((piece) => gaps.get(piece) ?? piece));
  });
}
