// Finds the placeholders and directives in a text template, whichever tool fills it in.
import { digest } from '../../core/util/json';
import { unknownFrom } from '../../core/util/unknown';

/** A part of a template that is not written out. */
export interface Gap {
  readonly start: number;
  readonly end: number;
  /**
   * A `value` is a placeholder, and one that is `quoted` stands in a JSON string. A `block` is a whole conditional or loop.
   * A comment or an assignment is `silent`.
   */
  readonly kind: 'value' | 'quoted' | 'block' | 'silent';
  /** Of a block: the directive that opens it, each `else`, and the one that closes it. */
  readonly directives?: readonly Gap[];
}

/** `${x}`, `%{ x }`, `#{x}`, `{{ x }}`, `{% x %}` and `{# x #}`, which end where their first brace closes. */
const IN_BRACES = /[$%#]\{|\{\{(?![%"])|\{[%#](?!\{)/;
/** `<%= x %>`, `$(x)`,  `<X>`, `<<X>>`, `$X`, `%X%`, `@X@` and `__X__`. */
const OTHERS =
  /<%(?:(?!<%)[^])*?%>|\$\([^()"\n]+\)|<<?\w[\w .:/-]*>>?|\$[A-Za-z_][\w.]*|%%?\w+%%?|@@?[\w.]+@@?|(?<!\w)__\w+__/;

const MARKS = `(?<braces>${IN_BRACES.source})|(?<other>${OTHERS.source})`;
/** What tells whether a placeholder is in a JSON string: escapes, quotes, and comments, which may hold a lone quote. */
const JSON_MARKS = `${MARKS}|\\\\["\\\\]|"|\\/[/*]`;

/** Where each brace is closed. */
function closingBraces(text: string): Map<number, number> {
  const closing = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    if (brace === '{') open.push(index);
    else closing.set(open.pop() ?? -1, index);
  }
  return closing;
}

/** Far longer than any placeholder in a string. */
const MAX_QUOTED_LENGTH = 1000;

/** A string may hold a lone `${`, whose brace then seems to close far beyond it. */
function staysInString(source: string): boolean {
  if (source.length > MAX_QUOTED_LENGTH) return false;
  const quotes = source.replace(/\\.|`[^`]*`|'[^']*'/g, '').split('"').length - 1;
  return quotes % 2 === 0 && !source.includes('\n');
}

function endOfComment(text: string, start: number): number {
  const closer = text.startsWith('//', start) ? '\n' : '*/';
  const end = text.indexOf(closer, start + 2);
  return end === -1 ? text.length : end + closer.length;
}

/** Each placeholder and each single directive. */
function* tagsIn(text: string, isJson: boolean): Generator<Gap> {
  const closing = closingBraces(text);
  const marks = new RegExp(isJson ? JSON_MARKS : MARKS, 'g');
  let isInString = false;
  for (let match = marks.exec(text); match; match = marks.exec(text)) {
    const { 0: mark, index: start, groups = {} } = match;
    if (mark === '"') isInString = !isInString;
    if (mark.startsWith('/') && !isInString) marks.lastIndex = endOfComment(text, start);
    if (!groups.braces && !groups.other) continue;

    const last = groups.braces ? closing.get(start + mark.indexOf('{')) : start + mark.length - 1;
    if (last === undefined || (isInString && !staysInString(text.slice(start, last + 1)))) continue;
    marks.lastIndex = last + 1;
    yield { start, end: last + 1, kind: isInString ? 'quoted' : 'value' };
  }
}

type Role = 'opens' | 'divides' | 'closes' | 'silent' | 'value';

/** Terraform and Jinja, then Go and Handlebars, then ERB and EJS, then Octopus. The first that fits decides. */
const ROLES: readonly (readonly [RegExp, Role])[] = [
  [/^(%\{|\{%)[-+~\s]*end(if|for|macro|call|set|unless)\b/, 'closes'],
  [/^(%\{|\{%)[-+~\s]*((if|for|macro|call|unless)\b|set\b[^=]*$)/, 'opens'],
  [/^\{%[-+\s]*include\b/, 'value'],
  [/^(%\{|\{%|\{\{|#\{|<%)[-+~_\s}]*(else|elif|elsif)\b/, 'divides'],
  [/^(\{%|\{#)/, 'silent'],
  [/^\{\{[-~\s]*(\/\*|!|\$\w+\s*:?=)/, 'silent'],
  [/^\{\{[-~\s]*(end\b|\/)/, 'closes'],
  [/^\{\{[-~\s]*((if|range|with|define|block)\s|[#^])/, 'opens'],
  [/^<%(=|-(?!\s*(if|unless|end)\b)(?![^]*\bdo\b))/, 'value'],
  [/^<%[-_\s]*#/, 'silent'],
  [/^<%[-_\s]*(end\b|\})/, 'closes'],
  [/^<%[-_\s]*(if|unless|for|case|while)\b|^<%[^]*(\bdo|\{)\s*(\|[^|]*\|\s*)?[-_]?%>$/, 'opens'],
  [/^<%/, 'silent'],
  [/^#\{\//, 'closes'],
  [/^#\{(if|unless|each)\s/, 'opens'],
];

const roleOf = (source: string): Role => ROLES.find(([pattern]) => pattern.test(source))?.[1] ?? 'value';

/** In order. A directive that is never closed, or closes nothing, is a gap by itself. */
export function gapsIn(text: string, syntax: 'json' | 'text'): Gap[] {
  const gaps: Gap[] = [];
  /** The blocks that are still open, each with its place in `gaps`. */
  const open: { place: number; directives: Gap[] }[] = [];
  for (const tag of tagsIn(text, syntax === 'json')) {
    const role = tag.kind === 'quoted' ? 'value' : roleOf(text.slice(tag.start, tag.end));
    const block = role === 'closes' ? open.pop() : undefined;
    if (block) {
      const [first = tag] = gaps.splice(block.place);
      gaps.push({ start: first.start, end: tag.end, kind: 'block', directives: [...block.directives, tag] });
      continue;
    }
    if (role === 'opens') open.push({ place: gaps.length, directives: [tag] });
    if (role === 'divides') open.at(-1)?.directives.push(tag);
    gaps.push(role === 'silent' ? { ...tag, kind: 'silent' } : tag);
  }
  return gaps;
}

/** The text with what `fill` gives in place of each placeholder and each single directive. */
export function replaceTags(text: string, fill: (source: string) => string): string {
  let result = '';
  let from = 0;
  for (const { start, end } of tagsIn(text, false)) {
    result += text.slice(from, start) + fill(text.slice(start, end));
    from = end;
  }
  return result + text.slice(from);
}

export const holdsPlaceholder = (text: string): boolean => tagsIn(text, false).next().done !== true;

/** The value of a placeholder. It equals only that of the same placeholder, however that is spaced. */
export function unknownFor(source: string): string {
  const words = source.match(/"[^"\n]*"|'[^'\n]*'|`[^`\n]*`|\w+|\S/g);
  return unknownFrom(digest(words));
}
