// JSON as people save it: with comments, trailing commas, or several documents appended to one file.
import { getNodeValue, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { type Json, tryParse } from '../../core/util/json';
import { FileError, MAX_LEVELS, placeIn, TOO_DEEP } from './file-error';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

function endOfComment(text: string, start: number): number {
  const closer = { '/': '\n', '*': '*/' }[text[start + 1] ?? ''];
  if (closer === undefined) return start;
  const end = text.indexOf(closer, start + 2);
  return end === -1 ? text.length : end + closer.length - 1;
}

/** Where each top-level document ends. Nesting is refused here, before any parser spends memory on it. */
function documentEnds(text: string, file: string): number[] {
  const ends: number[] = [];
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') {
      at = endOfString(text, at);
    } else if (mark === '/') {
      at = endOfComment(text, at);
    } else if (mark === '{' || mark === '[') {
      depth++;
      if (depth > MAX_LEVELS) throw new FileError(placeIn(file, text, at), TOO_DEEP);
    } else if (mark === '}' || mark === ']') {
      depth--;
      if (depth === 0) ends.push(at + 1);
    }
  }
  return [...ends, text.length];
}

export const CUT_OFF = 'the file is cut off before its JSON ends; save it again';

function problemAt(text: string, offset: number, length: number, code: string): string {
  if (/[$%]\{|\{\{/.test(text.slice(Math.max(0, offset - 1), offset + 2))) {
    return 'a template placeholder stands outside quotes; render the template first, or check the plan that uses it';
  }
  const isLastToken = offset + length >= text.trimEnd().length;
  const endsInBracket = length > 0 && /[\]}]\s*$/.test(text.slice(offset));
  if (isLastToken && !endsInBracket && code !== 'EndOfFileExpected') return CUT_OFF;
  const words = code.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  return `not valid JSON (${words}); fix it there`;
}

function parseLeniently(text: string, start: number, end: number, file: string): Json | undefined {
  const part = text.slice(start, end);
  const onError = (code: Parameters<typeof printParseErrorCode>[0], offset: number, length: number): never => {
    throw new FileError(
      placeIn(file, text, start + offset),
      problemAt(text, start + offset, length, printParseErrorCode(code)),
    );
  };
  visit(part, { onError }, LENIENT);
  const tree = parseTree(part, [], LENIENT);
  return tree && (getNodeValue(tree) as Json);
}

export function parseJson(text: string, file: string): Json[] {
  const ends = documentEnds(text, file);
  const documents = ends.map((end, index) => {
    const start = ends[index - 1] ?? 0;
    return tryParse(text.slice(start, end)) ?? parseLeniently(text, start, end, file);
  });
  return documents.filter((document) => document !== undefined);
}
