// Reads JSON of which some parts are not known yet, such as a template's placeholders.
import { digest, type Json, tryParse } from '../../core/util/json';
import { isPartlyKnown, isUnknown, joinTexts, unknownFrom } from '../../core/util/unknown';

/** JSON cannot hold this character, so it marks each gap's number in the text. */
const MARK = '\u0000';

/** White space, a comma or a comment; a string; punctuation; or a bare word. */
const TOKEN = /[\s,]+|\/\/.*|\/\*[^]*?\*\/|("[^"\\\n]*(?:\\.[^"\\\n]*)*"|[[\]{}:]|[^\s,"[\]{}:]+|")/g;

const MAX_DEPTH = 200;

class NotJson extends Error {}

/** Commas count for nothing, since a gap may hold one. */
class GapParser {
  private position = 0;

  constructor(
    private readonly tokens: readonly string[],
    private readonly gaps: readonly string[],
  ) {}

  document(): Json {
    const value = this.value(0);
    if (this.position < this.tokens.length) throw new NotJson();
    return value;
  }

  private next(): string {
    const token = this.tokens[this.position++];
    if (token === undefined) throw new NotJson();
    return token;
  }

  private takes(token: string): boolean {
    const isNext = this.tokens[this.position] === token;
    if (isNext) this.position++;
    return isNext;
  }

  /** Every second piece between the marks is the number of a gap. */
  private filled(text: string, literal: (piece: string) => string): string {
    const pieces = text.split(MARK);
    return joinTexts(pieces.map((piece, index) => (index % 2 === 0 ? literal(piece) : (this.gaps[+piece] ?? ''))));
  }

  private string(token: string): string {
    if (token.length < 2) throw new NotJson();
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
    const text = this.filled(this.tokens.slice(start, this.position).join(' '), String);
    return isPartlyKnown(text) ? unknownFrom(digest(text)) : text;
  }

  private list(depth: number): Json[] {
    const items: Json[] = [];
    while (!this.takes(']')) items.push(this.value(depth + 1));
    return items;
  }

  /** Undefined if a gap stands for some of its members. */
  private object(depth: number): Json | undefined {
    const members: [string, Json][] = [];
    let isOpen = false;
    while (!this.takes('}')) {
      const key = this.next();
      const isQuoted = key.startsWith('"');
      const hasValue = this.takes(':');
      if (isQuoted ? !hasValue : !key.includes(MARK)) throw new NotJson();
      const value = hasValue ? this.value(depth + 1) : null;
      if (isQuoted) members.push([this.string(key), value]);
      else isOpen = true;
    }
    return isOpen ? undefined : Object.fromEntries(members);
  }
}

/**
 * `parts` are literal texts and wholly unknown values, in order. A gap in a string makes it partly known. One in a list is an
 * unknown item, which may be any number of items. Gives undefined if the rest is not JSON.
 */
export function parseWithGaps(parts: readonly string[]): Json | undefined {
  if (parts.some((part) => !isUnknown(part) && part.includes(MARK))) return undefined;
  const text = parts.map((part, index) => (isUnknown(part) ? MARK + String(index) + MARK : part)).join('');
  const tokens = [...text.matchAll(TOKEN)].flatMap(([, token]) => token ?? []);
  try {
    return new GapParser(tokens, parts).document();
  } catch (error) {
    if (error instanceof NotJson) return undefined;
    throw error;
  }
}
