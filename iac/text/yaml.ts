// YAML as CloudFormation takes it, within limits that are checked before it is parsed.
import {
  CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  parseAllDocuments,
  visit,
  YAMLMap,
} from 'yaml';
import type { Json } from '../../core/util/json';
import { FileError, placeIn } from './file-error';
import { isTooDeep, TOO_DEEP } from './json';

interface Token {
  readonly type: ReturnType<typeof CST.tokenType>;
  readonly start: number;
  readonly end: number;
}

const OPENERS: readonly Token['type'][] = ['flow-map-start', 'flow-seq-start'];
const CLOSERS: readonly Token['type'][] = ['flow-map-end', 'flow-seq-end'];
const QUOTED: readonly Token['type'][] = ['single-quoted-scalar', 'double-quoted-scalar'];
const BLANKS: readonly Token['type'][] = ['space', 'newline', 'comment'];

/** No key is indented further, in a file that keeps to the limit on nesting. */
const MAX_INDENT = 1000;

/** Reads from `from` as if a file began there, where any indent is enough. */
function* tokensOf(text: string, from: number): Generator<Token> {
  let start = from;
  let isScalar = false;
  for (const source of new Lexer().lex(text.slice(from))) {
    const type: Token['type'] = isScalar ? 'scalar' : CST.tokenType(source);
    // The lexer announces a plain or block scalar, and then gives its text, which may look like any other token.
    isScalar = !isScalar && type === 'scalar';
    if (isScalar || type === 'doc-mode') continue;
    const end = type === 'flow-error-end' ? start : start + source.length;
    yield { type, start, end };
    start = end;
  }
}

function hasMoreTokensThan(text: string, limit: number): boolean {
  if (text.length <= limit) return false;
  let count = 0;
  for (const { type } of tokensOf(text, 0)) {
    if (!BLANKS.includes(type) && ++count > limit) return true;
  }
  return false;
}

/** Where the quoted string or the brackets that open at `start` are closed. */
function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  for (const { type, end } of tokensOf(text, start)) {
    if (type === 'flow-error-end') return undefined;
    if (OPENERS.includes(type)) depth++;
    if (CLOSERS.includes(type)) depth--;
    if (depth === 0) return end;
  }
  return undefined;
}

/** Where the next quoted string or pair of brackets starts that the lexer gives up on, for want of an indent. */
function nextCutOffValue(text: string, from: number): number | undefined {
  let depth = 0;
  let outermost = from;
  for (const { type, start, end } of tokensOf(text, from)) {
    if (depth === 0) outermost = start;
    if (OPENERS.includes(type)) depth++;
    if (CLOSERS.includes(type) && depth > 0) depth--;
    if (type === 'flow-error-end') return outermost;
    const endsLine = text[end] === '\n' || text[end] === '\r';
    if (QUOTED.includes(type) && endsLine && endOfValue(text, start) !== end) return outermost;
  }
  return undefined;
}

function isAtEndOfLine(text: string, offset: number): boolean {
  const restOfLine = /[ \t]*(#|\r?\n|$)/y;
  restOfLine.lastIndex = offset;
  return restOfLine.test(text);
}

/**
 * CloudFormation lets pasted JSON, or a quoted string, go on at any indent. YAML wants those lines further in than
 * their key, so they are moved there. That changes no value, and no line's number.
 */
function withContinuationsIndented(text: string): string {
  const parts: string[] = [];
  let from = 0;
  for (let start = nextCutOffValue(text, from); start !== undefined; start = nextCutOffValue(text, from)) {
    const end = endOfValue(text, start);
    // A quote or bracket was left open by mistake, and the parser will say where.
    if (end === undefined || !isAtEndOfLine(text, end)) break;
    const column = start - text.lastIndexOf('\n', start);
    const indent = Math.min(column, MAX_INDENT);
    const value = text.slice(start, end).replace(/\n *(?=[^ \r\n])/g, (lineStart) => lineStart.padEnd(indent + 1));
    parts.push(text.slice(from, start), value);
    from = end;
  }
  return parts.join('') + text.slice(from);
}

/** CloudFormation itself takes 1 MB. */
const MAX_CHARACTERS = 16 * 1024 * 1024;
/** The parser needs up to a kilobyte of memory for each. */
const MAX_TOKENS = 2_000_000;
const MAX_ALIASES = 10_000;

/** Turns `!Ref x` into `{Ref: x}`, and keeps `1.10` or `007` as written, since as a number it would equal `1.1` or `7`. */
function keepMeaning(document: Document): void {
  visit(document, (_, node) => {
    if (!isScalar(node) && !isMap(node) && !isSeq(node)) return undefined;
    if (isScalar(node) && typeof node.value === 'number' && String(node.value) !== node.source) {
      node.value = node.source;
    }
    const name = /^!(\w+)$/.exec(node.tag ?? '')?.[1];
    if (name === undefined) return undefined;
    const call = new YAMLMap();
    call.anchor = node.anchor;
    node.anchor = undefined;
    node.tag = undefined;
    const key = name === 'Ref' || name === 'Condition' ? name : `Fn::${name}`;
    call.set(key, node);
    return call;
  });
}

/** Resolving aliases takes time that grows with the square of their number. */
function countAliases(document: Document): number {
  let count = 0;
  visit(document, (_, node) => {
    if (isAlias(node) || (isNode(node) && node.anchor)) count++;
  });
  return count;
}

function toJson(document: Document, text: string, file: string): Json {
  const [error] = document.errors;
  if (error) {
    // The library's message quotes the line.
    const problem =
      error.code === 'RESOURCE_EXHAUSTION'
        ? TOO_DEEP
        : `neither JSON nor valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')}); correct the syntax at that position`;
    throw new FileError(placeIn(file, text, error.pos[0]), problem);
  }
  if (countAliases(document) > MAX_ALIASES) {
    throw new FileError(
      file,
      `more than ${MAX_ALIASES} YAML anchors and aliases; replace the aliases with their values`,
    );
  }
  keepMeaning(document);
  const value = document.toJS({ maxAliasCount: MAX_ALIASES }) as Json;
  if (isTooDeep(value)) throw new FileError(file, TOO_DEEP);
  return value;
}

export function parseYaml(written: string, file: string): Json[] {
  if (written.length > MAX_CHARACTERS) {
    throw new FileError(file, 'larger than the limit of 16 MB for YAML; save it as JSON');
  }
  if (hasMoreTokensThan(written, MAX_TOKENS)) {
    throw new FileError(
      file,
      'over the limit of 2 million keys, values and punctuation marks for YAML; save it as JSON',
    );
  }
  const text = withContinuationsIndented(written);
  try {
    // Checking that keys are unique takes quadratic time. The last wins, as in JSON.
    const documents = parseAllDocuments(text, {
      merge: true,
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'silent',
      schema: 'core',
      resolveKnownTags: false,
    });
    return documents.map((document) => toJson(document, text, file)).filter((value) => value !== null);
  } catch (error) {
    if (error instanceof FileError) throw error;
    if (error instanceof RangeError) throw new FileError(file, TOO_DEEP);
    throw new FileError(
      file,
      `a YAML alias has no anchor or is not a map to merge, or the aliases expand more than ${MAX_ALIASES} times; correct the aliases, or replace them with their values`,
    );
  }
}
