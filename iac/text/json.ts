// JSON as people save it: with comments, trailing commas, or several documents appended to one file.
import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser';
import { type Json, tryParse } from '../../core/util/json';
import { FileError, placeIn } from './file-error';
import { isTooDeep, MAX_LEVELS, TOO_DEEP } from './nesting';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };
/** Each takes far more memory than its text, and Node aborts when that runs out. A plan has about 50,000 in a megabyte. */
const MAX_VALUES = 20_000_000;
const TOO_MANY_VALUES =
  'holds more than the limit of 20 million JSON values; split it, or plan fewer resources with -target';
/** `${NAME}`, `%{ if }`, `{{ name }}`, `#{Name}`, `$NAME`, `<NAME>`, `%NAME%`, `@NAME@` and `__NAME__`. */
const PLACEHOLDER = /^(.?([$%#]\{|\{\{)|.([$%@]|__)[A-Za-z(]|.<[\w%])/s;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

function endOfString(text: string, start: number): number {
  let at = start + 1;
  for (; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) break;
    if (code === BACKSLASH) at++;
  }
  return at;
}

function endOfComment(text: string, start: number): number {
  const closer = { '/': '\n', '*': '*/' }[text[start + 1] ?? ''];
  if (closer === undefined) return start;
  const end = text.indexOf(closer, start + 2);
  return end === -1 ? text.length : end + closer.length - 1;
}

/** Where each top-level document ends. Too much nesting or too many values are refused here, before any parser spends memory on it. */
function documentEnds(text: string, file: string): number[] {
  const ends: number[] = [];
  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') {
      at = endOfString(text, at);
    } else if (mark === '/') {
      at = endOfComment(text, at);
    } else if (mark === ',') {
      values++;
    } else if (mark === '{' || mark === '[') {
      depth++;
      values++;
      if (depth > MAX_LEVELS) throw new FileError(placeIn(file, text, at), TOO_DEEP);
    } else if (mark === '}' || mark === ']') {
      depth--;
      if (depth === 0) ends.push(at + 1);
    }
  }
  if (values > MAX_VALUES) throw new FileError(file, TOO_MANY_VALUES);
  return [...ends, text.length];
}

const CUT_OFF = 'the file is cut off before its JSON ends; save it again';

function problemAt(text: string, offset: number, length: number, code: string): string {
  if (PLACEHOLDER.test(text.slice(Math.max(0, offset - 1), offset + 3))) {
    return 'a template placeholder appears outside quotes; render the template first, or check the plan that uses it';
  }
  const isLastToken = offset + length >= text.trimEnd().length;
  const endsInBracket = length > 0 && /[\]}]\s*$/.test(text.slice(offset));
  if (isLastToken && !endsInBracket && code !== 'EndOfFileExpected') return CUT_OFF;
  const words = code.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  return `not valid JSON (${words}); correct the syntax at that position`;
}

/** Takes out comments and trailing commas, so that JSON.parse can do the rest. A syntax tree would take ten times the memory. */
function parseLeniently(text: string, start: number, end: number, file: string): Json | undefined {
  const part = text.slice(start, end);
  const cuts: [start: number, end: number][] = [];
  let lastComma: number | undefined;
  const onValue = (): void => void (lastComma = undefined);
  const onEnd = (): void => {
    if (lastComma !== undefined) cuts.push([lastComma, lastComma + 1]);
    lastComma = undefined;
  };
  const visitor: JSONVisitor = {
    onComment: (offset, length) => cuts.push([offset, offset + length]),
    onSeparator: (mark, offset) => (lastComma = mark === ',' ? offset : undefined),
    onLiteralValue: onValue,
    onObjectBegin: onValue,
    onArrayBegin: onValue,
    onObjectEnd: onEnd,
    onArrayEnd: onEnd,
    onError(code, offset, length) {
      const problem = problemAt(text, start + offset, length, printParseErrorCode(code));
      throw new FileError(placeIn(file, text, start + offset), problem);
    },
  };
  visit(part, visitor, LENIENT);

  cuts.sort(([a], [b]) => a - b).push([part.length, part.length]);
  const strict = cuts.map(([cutStart], index) => part.slice(cuts[index - 1]?.[1] ?? 0, cutStart)).join(' ');
  return strict.trim() === '' ? undefined : (JSON.parse(strict) as Json);
}

export function parseJson(text: string, file: string): Json[] {
  // Most files are one strict document, and too short to hold too many values.
  const whole = text.length <= MAX_VALUES ? tryParse(text) : undefined;
  if (whole !== undefined && !isTooDeep(whole)) return [whole];

  const ends = documentEnds(text, file);
  const documents = ends.map((end, index) => {
    const start = ends[index - 1] ?? 0;
    return tryParse(text.slice(start, end)) ?? parseLeniently(text, start, end, file);
  });
  return documents.filter((document) => document !== undefined);
}
