// Between HCL's values and JSON, with the holes in their places.
import type { Path } from '../../../core/launcher/loose';
import { lazy } from '../../../core/util/collections';
import { isObject, type Json, mapTexts, tryParse } from '../../../core/util/json';
import {
  isPartlyKnown,
  isUnknown,
  joinTexts,
  partsOf,
  UNKNOWN,
  unknownFrom,
  unknownUntilApply,
} from '../../../core/util/unknown';
import { FileError } from '../../text/file-error';
import { parseWithGaps, separated } from '../../text/json-with-gaps';
import { parseYaml } from '../../text/yaml';
import { either, identityOf, isGap, joinPieces, openList, originsOf } from './holes';
import { cluesOf, HclObject, itemsOf, knownChildrenOf, NOT_KNOWN, type TextPart, Unknown, type Value } from './value';

/** Each hole becomes one of the unknown values that the rules know. */
export function valueToJson(value: Value): Json {
  if (value instanceof HclObject) {
    return Object.fromEntries(value.entries().map(([name, inner]) => [name, valueToJson(inner)]));
  }
  if (value instanceof Set || Array.isArray(value)) return [...value].map(valueToJson);
  if (!(value instanceof Unknown)) return value;

  const { parts, items } = value.clues;
  if (items) return items.map(valueToJson);
  if (parts) return joinTexts(parts.map((part) => (typeof part === 'string' ? part : markerOf(part))));
  return markerOf(value);
}

const markerOf = (hole: Unknown): string => (hole === NOT_KNOWN ? UNKNOWN : unknownUntilApply(identityOf(hole)));

type HoleMaker = (marker: string, path: Path) => Value;

/** `holeFor` gives the value for each unknown one. */
export function fromJson(json: Json, holeFor: HoleMaker = () => NOT_KNOWN, path: Path = []): Value {
  if (typeof json === 'string' && isUnknown(json)) return holeFor(json, path);
  if (Array.isArray(json)) return json.map((item, index) => fromJson(item, holeFor, [...path, index]));
  if (!isObject(json)) return json;
  const fields = Object.entries(json).map(([name, inner = null]): [string, Value] => [
    name,
    fromJson(inner, holeFor, [...path, name]),
  ]);
  return new HclObject(fields);
}

/** Terraform writes these as escapes, for the sake of HTML. */
const escaped = (text: string): string =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/[<>&\u2028\u2029]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The texts that it may be are not JSON, so they are forgotten. */
const withoutChoices = (hole: Unknown): Unknown =>
  hole.clues.choices ? new Unknown(hole.from, { isPresent: hole.clues.isPresent }) : hole;

function piecesOf(value: Value): Value[] {
  if (value instanceof HclObject) {
    const members = value.entries().map(([name, inner]) => [`"${escaped(name)}":`, ...piecesOf(inner)]);
    return ['{', ...separated(members, ','), '}'];
  }
  const items = itemsOf(value) ?? cluesOf(value).items;
  if (items) return ['[', ...separated(items.map(piecesOf), ','), ']'];
  const parts = typeof value === 'string' ? [value] : cluesOf(value).parts;
  if (parts) {
    return ['"', ...parts.map((part) => (typeof part === 'string' ? escaped(part) : withoutChoices(part))), '"'];
  }
  return [value instanceof Unknown ? withoutChoices(value) : JSON.stringify(value)];
}

export const jsonencode = (value: Value): Value => joinPieces(piecesOf(value));

/** Reads text in which each hole is a marker. Undefined if it cannot. */
export type GapParser = (parts: readonly string[]) => Json | undefined;

/** A hole among a list's items may be any number of them, and one in a key may be any key. */
function withOpenCollections(value: Value, text: Unknown, path: Path = []): Value {
  if (Array.isArray(value)) {
    const items = value.map((item, index) => withOpenCollections(item, text, [...path, index]));
    return value.some(isGap) ? openList(items) : items;
  }
  if (!(value instanceof HclObject)) return value;
  if (value.names().some(isUnknown)) return new Unknown([text, ...path]);
  return new HclObject(
    value.entries().map(([name, inner]) => [name, withOpenCollections(inner, text, [...path, name])]),
  );
}

function decodeParts(text: TextPart, parse: GapParser): Value | undefined {
  const parts = cluesOf(text).parts ?? [text];
  const markers = parts.map((part, index) => (typeof part === 'string' ? part : unknownFrom(String(index))));
  const json = parse(markers);
  if (json === undefined) return undefined;

  const holes = new Map(parts.map((part, index) => [unknownFrom(String(index)), part]));
  const value = fromJson(json, (marker, path) => {
    const unplaced = new Unknown([text, ...path]);
    if (!isPartlyKnown(marker)) return holes.get(marker) ?? unplaced;
    return joinPieces(partsOf(marker).map((part) => (isUnknown(part) ? (holes.get(part) ?? unplaced) : part)));
  });
  return text instanceof Unknown ? withOpenCollections(value, text) : value;
}

/** The text with the first or the second of each choice in it. */
function chosen(text: TextPart, side: 0 | 1): TextPart {
  const { choices, parts } = cluesOf(text);
  if (choices) return chosen(choices[side], side);
  return parts ? joinPieces(parts.map((part) => chosen(part, side))) : text;
}

/** A template's condition may add a field or an item. All that does not depend on it is the same on both of its sides. */
function decodeText(text: Value, parse: GapParser): Value | undefined {
  if (typeof text !== 'string' && !(text instanceof Unknown)) return undefined;
  const conditions = (cluesOf(text).parts ?? [text]).filter((part) => cluesOf(part).choices);
  if (conditions.length === 0) return decodeParts(text, parse);

  const first = decodeParts(chosen(text, 0), parse);
  const second = decodeParts(chosen(text, 1), parse);
  if (first === undefined || second === undefined) return decodeParts(text, parse);
  return either(conditions.map(reasonOf), first, second);
}

/** `either` puts it first. */
const reasonOf = (choice: TextPart): Value => (choice instanceof Unknown ? (choice.from[0] ?? null) : null);

const parseJsonWithGaps: GapParser = (parts) =>
  parts.some(isUnknown) ? parseWithGaps(parts) : tryParse(parts.join(''));

export const jsondecode = (text: Value): Value | undefined => decodeText(text, parseJsonWithGaps);

/** A word that YAML takes for plain text stands for each hole. */
function parseYamlWithGaps(parts: readonly string[]): Json | undefined {
  const text = parts.map((part, index) => (isUnknown(part) ? `UNKNOWN${index}PART` : part)).join('');
  const refill = (inner: string): string =>
    joinTexts(inner.split(/UNKNOWN(\d+)PART/).map((piece, index) => (index % 2 ? (parts[+piece] ?? '') : piece)));
  try {
    const [document = null] = parseYaml(text, 'yamldecode');
    const hasUnknownKey = /UNKNOWN\d+PART[^"]*":/.test(JSON.stringify(document));
    return hasUnknownKey ? undefined : mapTexts(document, refill);
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

export const yamldecode = (text: Value): Value | undefined => decodeText(text, parseYamlWithGaps);

/** The arguments that hold JSON as text. */
const HOLDS_JSON = new Set<unknown>([
  'container_definitions',
  'definition',
  'definition_string',
  'input',
  'input_template',
]);

/** A resource's argument as a plan would have it. JSON with holes stays JSON, so that what is known of it can be read. */
export function argumentToJson(name: unknown, value: Value): Json {
  if (value instanceof HclObject) {
    return Object.fromEntries(value.entries().map(([key, inner]) => [key, argumentToJson(key, inner)]));
  }
  const items = itemsOf(value) ?? cluesOf(value).items;
  if (items) return items.map((item) => argumentToJson(undefined, item));
  if (!HOLDS_JSON.has(name) || !(value instanceof Unknown)) return valueToJson(value);

  const decoded = decodeText(name === 'input_template' ? withVariablesAsHoles(value) : value, parseJsonWithGaps);
  const json = decoded === undefined ? undefined : valueToJson(decoded);
  return typeof json === 'object' ? JSON.stringify(json) : markerOf(value);
}

/** An input template's `<variable>` may stand outside a string, where JSON would not allow it. */
function withVariablesAsHoles(template: Unknown): Value {
  const pieces = (template.clues.parts ?? [template]).flatMap((part): Value[] => {
    if (typeof part !== 'string') return [part];
    return part.split(/(<[^<>\s"]+>)/).map((piece, index) => (index % 2 === 0 ? piece : new Unknown([piece])));
  });
  return joinPieces(pieces);
}

/** Gives the resources that the holes of a text are taken from, for any text that `argumentToJson` makes of the value. */
export function originsOfTexts(value: Value): (text: string) => string[] {
  const holesIn = (inner: Value): Unknown[] => {
    const within = knownChildrenOf(inner).flatMap(holesIn);
    return inner instanceof Unknown ? [inner, ...within] : within;
  };
  const byMarker = lazy(() => new Map(holesIn(value).map((hole) => [markerOf(hole), hole])));
  return (text) => originsOf(partsOf(text).flatMap((part) => byMarker().get(part) ?? []));
}
