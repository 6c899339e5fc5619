// Terraform's functions on texts.
import { posix } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { chunks, unique } from '../../../core/util/collections';
import { separated } from '../../text/json-with-gaps';
import { requireSize, sizeOf } from './budget';
import { isGap, joinPieces, someItemsOf } from './holes';
import { jsondecode, jsonencode, yamldecode } from './json';
import {
  cluesOf,
  ExpressionError,
  type HclFunction,
  HclObject,
  isPrimitive,
  itemsOf,
  NOT_KNOWN,
  passOn,
  Unknown,
  type Value,
} from './value';

// Terraform's regular expressions take linear time. With this, so do those that would take JavaScript far longer.
setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');

/** Go's flags, POSIX classes and Unicode classes mean something else in JavaScript, or nothing. */
const ONLY_IN_GO = /\(\?[a-zA-Z-]+[:)]|\[:|\\[AzpPQ1-9]|\(\?<?[=!]/;

const VERB = /%(?:\[(\d+)\])?([^a-zA-Z%]*[a-zA-Z%])/;

function onTexts(compute: (...texts: string[]) => Value | undefined): HclFunction {
  return (...inputs) => {
    const isComplete = inputs.length >= compute.length && inputs.every(isPrimitive);
    return isComplete ? compute(...inputs.map(String)) : undefined;
  };
}

/** What tidies JSON, as modules do to take the quotes off numbers, does so around its holes too. */
function alsoOnJson(compute: HclFunction): HclFunction {
  return (text, ...rest) => {
    const { parts } = cluesOf(text);
    if (!parts || !startsLikeJson(text)) return compute(text, ...rest);
    const pieces = parts.map((part) => (typeof part === 'string' ? compute(part, ...rest) : part));
    return pieces.every((piece) => piece !== undefined) ? joinPieces(pieces) : undefined;
  };
}

/** The white space around JSON with holes means nothing, so it may stay. */
function trimming(trim: (text: string) => string): HclFunction {
  return (text) => {
    if (isPrimitive(text)) return trim(String(text));
    return startsLikeJson(text) ? text : undefined;
  };
}

function toRegExp(pattern: string): RegExp | undefined {
  if (ONLY_IN_GO.test(pattern)) return undefined;
  try {
    return new RegExp(pattern.replaceAll('(?P<', '(?<'), 'g');
  } catch {
    return undefined;
  }
}

/** Between slashes, the text to find is a regular expression. */
function replace(text: string, found: string, replacement: string): Value | undefined {
  let size = text.length;
  function counted(inserted: string): string {
    size += inserted.length;
    requireSize(size);
    return inserted;
  }
  if (!/^\/.+\/$/s.test(found)) return text.replaceAll(found, () => counted(replacement));

  const pattern = toRegExp(found.slice(1, -1));
  if (!pattern) return undefined;
  let result = '';
  let position = 0;
  for (const match of text.matchAll(pattern)) {
    const expanded = replacement.replace(/\$(?:\{(\w+)\}|(\w+)|\$)/g, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare;
      return counted(name === undefined ? '$' : (match.groups?.[name] ?? match[Number(name)] ?? ''));
    });
    result += text.slice(position, match.index) + counted(expanded);
    position = match.index + match[0].length;
  }
  return result + text.slice(position);
}

/** The whole match, its named groups, or its groups in order. */
function capturesOf(match: RegExpExecArray): Value {
  const orNull = (text: string | undefined): Value => text ?? null;
  if (match.groups) return new HclObject(Object.entries(match.groups).map(([name, text]) => [name, orNull(text)]));
  return match.length > 1 ? match.slice(1).map(orNull) : match[0];
}

function regexall(pattern: string, text: string): Value[] | undefined {
  const compiled = toRegExp(pattern);
  return compiled && [...text.matchAll(compiled)].map(capturesOf);
}

function regex(pattern: string, text: string): Value | undefined {
  const matches = regexall(pattern, text);
  if (matches?.length === 0) throw new ExpressionError();
  return matches?.[0];
}

function join(separator: Value, ...lists: Value[]): Value | undefined {
  if (typeof separator !== 'string') return undefined;
  const items = lists.flatMap((list) => someItemsOf(list) ?? NOT_KNOWN);
  requireSize(items.length * separator.length);
  // A gap may be no items at all, and then has no separator. In a list of JSON, a comma more or less does not count.
  const isOpen = lists.some((list) => list instanceof Unknown);
  const isJsonList = separator.trim() === ',' && items.some(startsLikeJson);
  if (isOpen && separator !== '' && !isJsonList) return undefined;
  return joinPieces(
    separated(
      items.map((item) => [item]),
      separator,
    ),
  );
}

function startsLikeJson(text: Value): boolean {
  const [start] = cluesOf(text).parts ?? [text];
  return typeof start === 'string' && /^\s*[[{]/.test(start);
}

/** Only verbs with no flags, width or precision are evaluated. */
function formatted(verb: string, value: Value): Value {
  const isText = isPrimitive(value) || value instanceof Unknown;
  if (isText && (verb === 's' || verb === 'v' || verb === 'd')) return value;
  if (verb === 'q' && isPrimitive(value)) return jsonencode(String(value));
  return new Unknown([verb, value]);
}

function format(pattern: Value, ...values: Value[]): Value | undefined {
  if (typeof pattern !== 'string') return undefined;
  // Each verb adds its two groups and the text after it.
  const [start = '', ...rest]: (string | undefined)[] = pattern.split(VERB);
  const pieces: Value[] = [start];
  let next = 0;
  for (const [position, verb = '', text = ''] of chunks(rest, 3)) {
    if (position !== undefined) next = Number(position) - 1;
    const value = verb === '%' ? '%' : values[next++];
    if (value === undefined || value === null) throw new ExpressionError();
    pieces.push(verb === '%' ? value : formatted(verb, value), text);
  }
  requireSize(sizeOf(pieces));
  return joinPieces(pieces);
}

function formatlist(pattern: Value, ...values: Value[]): Value | undefined {
  const [length = 1, ...otherLengths] = unique(values.flatMap((value) => itemsOf(value)?.length ?? []));
  if (otherLengths.length > 0 || values.some(isGap)) return undefined;
  requireSize(length * sizeOf(pattern));
  const lists = values.map(itemsOf);
  return Array.from({ length }, (_, row) => {
    const inputs = values.map((value, column) => (lists[column] ? (lists[column][row] ?? null) : value));
    return format(pattern, ...inputs) ?? NOT_KNOWN;
  });
}

function substr(text: string, offset: string, length: string): Value {
  const rest = Array.from(text).slice(Number(offset));
  return (Number(length) < 0 ? rest : rest.slice(0, Number(length))).join('');
}

function trim(text: string, characters: string): Value {
  const all = Array.from(text);
  const isKept = (character: string): boolean => !characters.includes(character);
  return all.slice(all.findIndex(isKept), all.findLastIndex(isKept) + 1).join('');
}

function chomp(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n' || text[end - 1] === '\r') end--;
  return text.slice(0, end);
}

export const TEXT_FUNCTIONS: Readonly<Record<string, HclFunction>> = {
  format,
  formatlist,
  join,
  jsondecode,
  jsonencode,

  yamldecode,
  base64decode: onTexts((text) => Buffer.from(text, 'base64').toString()),
  base64encode: onTexts((text) => Buffer.from(text).toString('base64')),
  basename: onTexts((path) => posix.basename(path)),
  chomp: trimming(chomp),
  dirname: onTexts((path) => posix.dirname(path)),
  endswith: onTexts((text, end) => text.endsWith(end)),
  lower: onTexts((text) => text.toLowerCase()),
  regex: onTexts(regex),
  regexall: onTexts(regexall),
  replace: alsoOnJson(onTexts(replace)),
  split: onTexts((separator, text) => text.split(separator)),
  startswith: onTexts((text, start) => text.startsWith(start)),
  strcontains: onTexts((text, part) => text.includes(part)),
  substr: onTexts(substr),
  title: onTexts((text) => text.replace(/\b[a-z]/g, (first) => first.toUpperCase())),
  tostring: (value) => (isPrimitive(value) ? String(value) : passOn(value)),
  trim: onTexts(trim),
  trimprefix: onTexts((text, start) => (text.startsWith(start) ? text.slice(start.length) : text)),
  trimspace: trimming((text) => text.trim()),
  trimsuffix: onTexts((text, end) => (text.endsWith(end) ? text.slice(0, text.length - end.length) : text)),
  upper: onTexts((text) => text.toUpperCase()),
};
