// What is done to YAML before it is parsed. The lexer alone needs next to no memory.
import { CST, Lexer } from 'yaml';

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

export function hasMoreTokensThan(text: string, limit: number): boolean {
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
export function withContinuationsIndented(text: string): string {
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
