// JSON as people save it: with comments, trailing commas, or several documents appended to one file.
import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser';
import { type Json, tryParse } from '../../core/util/json';
import { FileError, placeIn } from './file-error';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };
/** Each takes far more memory than its text, and Node aborts when that runs out. A plan has about 50,000 in a megabyte. */
const MAX_VALUES = 20_000_000;
const TOO_MANY_VALUES =
  'holds more than the limit of 20 million JSON values; split it, or plan fewer resources with -target';
/** `${NAME}`, `%{ if }`, `{{ name }}`, `#{Name}`, `$NAME`, `<NAME>`, `%NAME%`, `@NAME@` and `__NAME__`. */
const PLACEHOLDER = /^(.?([$%#]\{|\{\{)|.([$%@]|__)[A-Za-z(]|.<[\w%])/s;

/** This keeps the recursive readers from overflowing the stack. */
const MAX_LEVELS = 200;
export const TOO_DEEP = `nested more than ${MAX_LEVELS} levels deep, far deeper than any task definition or plan; check that this is the right file`;

export function isTooDeep(value: Json | undefined, levels = MAX_LEVELS): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  for (const inner of Array.isArray(value) ? value : Object.values(value)) {
    if (isTooDeep(inner, levels - 1)) return true;
  }
  return false;
}

/** Whether an object at any depth has such a key. */
export function someKey(value: Json | undefined, test: (key: string) => boolean): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, inner]) => test(key) || someKey(inner, test));
}

export const CUT_OFF = 'the file is cut off before its JSON ends; save it again';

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

interface StrictDocument {
  /** With no comments or trailing commas. Empty if the text held nothing else. */
  readonly json: string;
  /** Where the next document starts. */
  readonly end: number;
  readonly values: number;
}

/** Checks the document at `start`, without building it: a syntax tree would take ten times the memory of JSON.parse. */
function strictDocumentAt(text: string, start: number, valuesLeft: number, file: string): StrictDocument {
  const rest = text.slice(start);
  const cuts: [start: number, end: number][] = [];
  let length = rest.length;
  let depth = 0;
  let values = 0;
  let lastComma: number | undefined;
  const countValue = (): void => {
    values++;
    if (values > valuesLeft) throw new FileError(file, TOO_MANY_VALUES);
  };
  const onBegin = (offset: number): void => {
    lastComma = undefined;
    countValue();
    depth++;
    if (depth > MAX_LEVELS) throw new FileError(placeIn(file, text, start + offset), TOO_DEEP);
  };
  const onEnd = (): void => {
    if (lastComma !== undefined) cuts.push([lastComma, lastComma + 1]);
    lastComma = undefined;
    depth--;
  };
  const visitor: JSONVisitor = {
    onComment: (offset, size) => cuts.push([offset, offset + size]),
    onLiteralValue() {
      lastComma = undefined;
      if (depth === 0) countValue();
    },
    onObjectBegin: onBegin,
    onArrayBegin: onBegin,
    onObjectEnd: onEnd,
    onArrayEnd: onEnd,
    onSeparator(mark, offset) {
      if (mark !== ',') return;
      lastComma = offset;
      countValue();
    },
    onError(code, offset, size) {
      const name = printParseErrorCode(code);
      // Another document may follow, but no stray bracket or comma.
      const isNextDocument = name === 'EndOfFileExpected' && !/[\]},:]/.test(rest.charAt(offset));
      if (!isNextDocument) {
        const problem = problemAt(text, start + offset, size, name);
        throw new FileError(placeIn(file, text, start + offset), problem);
      }
      length = offset;
    },
  };
  visit(rest, visitor, LENIENT);

  cuts.sort(([a], [b]) => a - b).push([length, length]);
  const kept = cuts.map(([cutStart], index) => rest.slice(cuts[index - 1]?.[1] ?? 0, cutStart));
  return { json: kept.join(' ').trim(), end: start + length, values };
}

export function parseJson(text: string, file: string): Json[] {
  // Most files are one strict document, and too short to hold too many values.
  const whole = text.length <= MAX_VALUES ? tryParse(text) : undefined;
  if (whole !== undefined && !isTooDeep(whole)) return [whole];

  const documents: string[] = [];
  let valuesLeft = MAX_VALUES;
  let start = 0;
  while (start < text.length) {
    const document = strictDocumentAt(text, start, valuesLeft, file);
    valuesLeft -= document.values;
    if (document.json !== '') documents.push(document.json);
    start = document.end;
  }
  return documents.map((json) => JSON.parse(json) as Json);
}
