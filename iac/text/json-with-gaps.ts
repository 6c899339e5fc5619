// Reads and writes JSON of which some parts are not known yet, such as a template's placeholders.
import { digest, isObject, type Json, tryParse } from '../../core/util/json';
import { isPartlyKnown, isUnknown, joinTexts, partsOf, unknownFrom } from '../../core/util/unknown';

/** JSON cannot hold this character, so it marks each gap's number in the text. */
const MARK = '\u0000';

/** White space or a comment; a string; punctuation; or a bare word. */
const TOKEN = /\s+|\/\/.*|\/\*[^]*?(?:\*\/|$)|("[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[[\]{}:,]|[^\s,"[\]{}:]+)/g;
const WHOLE_STRING = /^"[^"\\]*(?:\\.[^"\\]*)*"$/;

const MAX_DEPTH = 200;

class NotJson extends Error {}

interface Token {
  readonly text: string;
  readonly offset: number;
  readonly followsComma: boolean;
}

function tokensOf(marked: string): Token[] {
  const tokens: Token[] = [];
  let followsComma = false;
  for (const { 1: text, index: offset } of marked.matchAll(TOKEN)) {
    if (text === undefined) continue;
    if (text !== ',') tokens.push({ text, offset, followsComma });
    followsComma = text === ',';
  }
  return tokens;
}

const isBareGap = (token: Token | undefined): boolean =>
  token !== undefined && !token.text.startsWith('"') && token.text.includes(MARK);

class GapParser {
  private position = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly gaps: readonly string[],
    private readonly keepsMembers: boolean,
  ) {}

  /** Where the token that was read last starts. Undefined if the text ended too soon. */
  get offset(): number | undefined {
    return this.tokens[this.position - 1]?.offset;
  }

  document(): Json {
    const value = this.value(0);
    if (this.position < this.tokens.length) this.refuseNext();
    return value;
  }

  private refuseNext(): never {
    this.position++;
    throw new NotJson();
  }

  /** No comma is needed beside a gap, which may hold one. */
  private requireComma(): void {
    const [last, next] = [this.tokens[this.position - 1], this.tokens[this.position]];
    if (!next?.followsComma && !isBareGap(last) && !isBareGap(next)) this.refuseNext();
  }

  private next(): string {
    const token = this.tokens[this.position++];
    if (token === undefined) throw new NotJson();
    return token.text;
  }

  private takes(token: string): boolean {
    const isNext = this.tokens[this.position]?.text === token;
    if (isNext) this.position++;
    return isNext;
  }

  /** Every second piece between the marks is the number of a gap. */
  private filled(text: string, literal: (piece: string) => string): string {
    const pieces = text.split(MARK);
    return joinTexts(pieces.map((piece, index) => (index % 2 === 0 ? literal(piece) : (this.gaps[+piece] ?? ''))));
  }

  private string(token: string): string {
    if (!WHOLE_STRING.test(token)) throw new NotJson();
    return this.filled(token.slice(1, -1), (piece) => {
      const text = tryParse(`"${piece}"`);
      if (typeof text !== 'string') throw new NotJson();
      return text;
    });
  }

  private value(depth: number): Json {
    if (depth > MAX_DEPTH) throw new NotJson();
    const start = this.position;
    const token = this.next();
    if (token === '[') return this.list(depth);
    if (token === '{') return this.object(depth) ?? this.unknownSince(start);
    if (token.startsWith('"')) return this.string(token);
    if (token.includes(MARK)) return this.unknownSince(start);
    const literal = tryParse(token);
    if (literal === undefined) throw new NotJson();
    return literal;
  }

  /** One unknown value for the tokens since `start`. It is the same wherever they are the same. */
  private unknownSince(start: number): string {
    const written = this.tokens.slice(start, this.position).map((token) => token.text);
    const text = this.filled(written.join(' '), String);
    return isPartlyKnown(text) ? unknownFrom(digest(text)) : text;
  }

  private list(depth: number): Json[] {
    const items: Json[] = [];
    while (!this.takes(']')) {
      if (items.length > 0) this.requireComma();
      items.push(this.value(depth + 1));
    }
    return items;
  }

  /** Undefined if a gap stands for some of its members. */
  private object(depth: number): Json | undefined {
    const members: [string, Json][] = [];
    let isOpen = false;
    while (!this.takes('}')) {
      if (members.length > 0) this.requireComma();
      const start = this.position;
      const key = this.next();
      const isQuoted = key.startsWith('"');
      const hasValue = this.takes(':');
      if (isQuoted ? !hasValue : !key.includes(MARK)) throw new NotJson();
      const value = hasValue ? this.value(depth + 1) : null;
      const name = isQuoted ? this.string(key) : this.unknownSince(start);
      members.push([name, isQuoted ? value : name]);
      isOpen ||= !isQuoted;
    }
    return isOpen && !this.keepsMembers ? undefined : Object.fromEntries(members);
  }
}

/** The value, or where the JSON goes wrong: in which part, and how far into it. There is no place if it ends too soon. */
type Parsed = { readonly value: Json } | { readonly mistake?: { readonly part: number; readonly offset: number } };

function parse(parts: readonly string[], keepsMembers: boolean): Parsed {
  const marked = parts.map((part, index) => (isUnknown(part) ? MARK + String(index) + MARK : part));
  const parser = new GapParser(tokensOf(marked.join('')), parts, keepsMembers);
  try {
    return { value: parser.document() };
  } catch (error) {
    if (!(error instanceof NotJson)) throw error;
  }
  let offset = parser.offset ?? Infinity;
  for (const [part, { length }] of marked.entries()) {
    if (offset < length) return { mistake: { part, offset } };
    offset -= length;
  }
  return {};
}

/**
 * `parts` are literal texts and wholly unknown values, in order. A gap in a string makes it partly known. One in a list is an
 * unknown item, which may be any number of items. Gives undefined if the rest is not JSON.
 */
export function parseWithGaps(parts: readonly string[]): Json | undefined {
  if (parts.some((part) => !isUnknown(part) && part.includes(MARK))) return undefined;
  const parsed = parse(parts, false);
  return 'value' in parsed ? parsed.value : undefined;
}

/** As `parseWithGaps`, but an object with a gap for some members keeps the others, and has an unknown key for the gap. */
export const parseKeepingMembers = (parts: readonly string[]): Parsed => parse(parts, true);

/** The pieces of all the items, with the separator between each two items. */
export const separated = <T>(items: readonly (readonly T[])[], separator: T): T[] =>
  items.flatMap((pieces, index) => (index === 0 ? pieces : [separator, ...pieces]));

function piecesOf(value: Json): string[] {
  if (typeof value === 'string' && isPartlyKnown(value)) {
    const escaped = partsOf(value).map((part) => (isUnknown(part) ? part : JSON.stringify(part).slice(1, -1)));
    return ['"', ...escaped, '"'];
  }
  if (typeof value === 'string' && isUnknown(value)) return [value];
  if (Array.isArray(value)) return ['[', ...separated(value.map(piecesOf), ','), ']'];
  if (!isObject(value)) return [JSON.stringify(value)];
  const members = Object.entries(value).map(([key, inner = null]) => [`${JSON.stringify(key)}:`, ...piecesOf(inner)]);
  return ['{', ...separated(members, ','), '}'];
}

/** The value as JSON, with a gap for each unknown part. */
export const stringifyWithGaps = (value: Json): string => joinTexts(piecesOf(value));
