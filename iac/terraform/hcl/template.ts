// From a quoted template or a heredoc to an expression. The grammar leaves white space out of literal parts, so those are
// cut from the text between the others.
import type { Node } from 'web-tree-sitter';
import { type Expression, literal, unsupported } from './syntax';

const ESCAPE = /\\(?:u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))|\$\$\{|%%\{/g;
const ESCAPED_LETTERS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

const HOLDS_TAGS = new Set(['template_directive', 'template_if', 'template_for']);
const TAG = /^template_(interpolation|(if|else)_intro|if_end|for_start|for_end)$/;

/** A line of literal text, or a `${...}` or `%{...}`. */
type Token = string | Node;

type ToExpression = (node: Node) => Expression;

export function withoutEscapes(text: string): string {
  return text.replace(ESCAPE, (whole, short?: string, long?: string, letter?: string) => {
    const code = short ?? long;
    if (code !== undefined) return String.fromCodePoint(parseInt(code, 16));
    if (letter !== undefined) return ESCAPED_LETTERS[letter] ?? letter;
    return whole.slice(1);
  });
}

function tagsIn(node: Node): Node[] {
  return node.children.flatMap((child) => {
    if (HOLDS_TAGS.has(child.type)) return tagsIn(child);
    return TAG.test(child.type) ? [child] : [];
  });
}

/** The tokens between two offsets of the node's text. A `~` takes the white space off the line beside it. */
function tokensOf(node: Node, start: number, end: number, toLines: (text: string) => string[]): Token[] {
  const { text, startIndex } = node;
  const tokens: Token[] = [];
  let position = start;
  let stripsNext = false;
  function addLiteral(until: number, stripsEnd: boolean): void {
    const lines = position < until ? toLines(text.slice(position, until)) : [];
    for (const [index, line] of lines.entries()) {
      const rest = index === 0 && stripsNext ? line.trimStart() : line;
      tokens.push(index === lines.length - 1 && stripsEnd ? rest.trimEnd() : rest);
    }
  }

  for (const tag of tagsIn(node)) {
    const tagEnd = tag.endIndex - startIndex;
    const written = text.slice(tag.startIndex - startIndex, tagEnd).trimStart();
    addLiteral(tagEnd - written.length, written[2] === '~');
    tokens.push(tag);
    position = tagEnd;
    stripsNext = written.endsWith('~}');
  }
  addLiteral(end, false);
  return tokens;
}

/** `<<-` takes the smallest indent off every line. A blank line does not count. */
function withoutIndent(tokens: readonly Token[]): Token[] {
  const indents = tokens.map((token, index) => {
    const before = tokens[index - 1] ?? '\n';
    if (typeof before !== 'string' || !before.endsWith('\n')) return undefined;
    if (typeof token !== 'string') return 0;
    const isBlank = token.trim() === '' && token.endsWith('\n');
    return isBlank ? undefined : token.length - token.trimStart().length;
  });
  const smallest = indents.reduce<number>((least, indent = Infinity) => Math.min(least, indent), Infinity);
  return tokens.map((token, index) => (typeof token === 'string' && indents[index] ? token.slice(smallest) : token));
}

/** Makes each directive into the expression that does the same. */
class TemplateBuilder {
  private position = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly toExpression: ToExpression,
  ) {}

  /** Reads up to the end, or past the next tag that closes a directive. */
  parts(): { parts: Expression[]; closedBy?: string } {
    const parts: Expression[] = [];
    for (let token = this.tokens[this.position++]; token !== undefined; token = this.tokens[this.position++]) {
      if (typeof token === 'string') parts.push(literal(token));
      else if (token.type === 'template_interpolation') parts.push(this.expressionIn(token));
      else if (token.type === 'template_if_intro') parts.push(literal(''), this.conditional(token));
      else if (token.type === 'template_for_start') parts.push(this.loop(token));
      else return { parts, closedBy: token.type };
    }
    return { parts };
  }

  private expressionIn(tag: Node): Expression {
    const node = tag.children.find(({ type }) => type === 'expression');
    return node ? this.toExpression(node) : unsupported(tag.text);
  }

  private conditional(tag: Node): Expression {
    const { parts, closedBy } = this.parts();
    const otherwise = closedBy === 'template_else_intro' ? this.parts().parts : [];
    return {
      kind: 'conditional',
      condition: this.expressionIn(tag),
      whenTrue: asText(parts),
      whenFalse: asText(otherwise),
    };
  }

  private loop(tag: Node): Expression {
    const names = tag.children.filter(({ type }) => type === 'identifier').map(({ text }) => text);
    const collection = this.expressionIn(tag);
    const value = asText(this.parts().parts);
    const texts: Expression = { kind: 'for', keyName: names.at(-2), valueName: names.at(-1) ?? '', collection, value };
    return { kind: 'call', name: 'join', inputs: [literal(''), texts], expands: false };
  }
}

/** A template of one part gives that part's own value, which need not be text. */
const asText = (parts: readonly Expression[]): Expression => ({ kind: 'template', parts: [literal(''), ...parts] });

function toTemplate(tokens: readonly Token[], toExpression: ToExpression): Expression {
  if (tokens.every((token) => typeof token === 'string')) return literal(tokens.join(''));
  return { kind: 'template', parts: new TemplateBuilder(tokens, toExpression).parts().parts };
}

export function fromQuoted(node: Node, toExpression: ToExpression): Expression {
  const { text } = node;
  const tokens = tokensOf(node, text.indexOf('"') + 1, text.length - 1, (literalText) => [withoutEscapes(literalText)]);
  return toTemplate(tokens, toExpression);
}

/** A template in a file of its own is parsed as a heredoc, whose last line break is then not a part of it. */
export function fromHeredoc(node: Node, toExpression: ToExpression, isFile = false): Expression {
  const { text } = node;
  const start = text.indexOf('\n', text.indexOf('<<')) + 1;
  const end = text.lastIndexOf('\n') + (isFile ? 0 : 1);
  const toLines = (literalText: string): string[] => literalText.replace(/\$(\$\{)|%(%\{)/g, '$1$2').split(/(?<=\n)/);
  const tokens = tokensOf(node, start, end, toLines);
  return toTemplate(text.trimStart().startsWith('<<-') ? withoutIndent(tokens) : tokens, toExpression);
}
