// JSON and YAML that a tool has yet to fill in. A placeholder in a string stays as it is written, as it does in a file that
// parses. Elsewhere it is an unknown value, and so is a whole conditional or loop. Among an object's members it is an unknown key.
import { placeholderIn } from '../../core/definition/schema/placeholders';
import { isObject, type Json, tryParse } from '../../core/util/json';
import { isUnknown } from '../../core/util/unknown';
import { clip } from '../../core/util/words';
import { FileError, placeIn } from './file-error';
import { CUT_OFF, parseJson } from './json';
import { parseKeepingMembers } from './json-with-gaps';
import { type Gap, gapsIn, replaceTags, unknownFor } from './placeholders';
import { parseYaml } from './yaml';

/** ECS takes a definition of 64 KB. */
const MAX_CHARACTERS = 4 * 1024 * 1024;

export const startsLikeJson = (text: string): boolean => /^\s*([[{]|\/[/*])/.test(text);

/** A piece of the JSON, and where the template has it. */
interface Part {
  readonly text: string;
  readonly start: number;
}

function jsonFor({ kind }: Gap, source: string): string[] {
  if (kind === 'silent') return [];
  if (kind === 'quoted') return [tryParse(`"${source}"`) === undefined ? JSON.stringify(source).slice(1, -1) : source];
  // A block may start right after a number, with a comma inside it.
  if (kind === 'block') return [' ', unknownFor(source), ' '];
  // No tool fills in a token that has leaked from the CDK, and a rule reports it.
  return [placeholderIn(source) ? JSON.stringify(source) : unknownFor(source)];
}

function parseJsonTemplate(text: string, file: string): Json[] | undefined {
  const parts: Part[] = [];
  let from = 0;
  let isPlainJson = true;
  for (const gap of gapsIn(text, 'json')) {
    const source = text.slice(gap.start, gap.end);
    const pieces = jsonFor(gap, source);
    isPlainJson &&= pieces[0] === source;
    parts.push({ text: text.slice(from, gap.start), start: from });
    parts.push(...pieces.map((piece) => ({ text: piece, start: gap.start })));
    from = gap.end;
  }
  if (isPlainJson) return undefined;
  parts.push({ text: text.slice(from), start: from });

  // What stands before the document, such as a macro, only prepares for it.
  const first = parts.findIndex((part) => !isUnknown(part.text) && part.text.trim() !== '');
  const document = parts.slice(Math.max(0, first));
  const parsed = parseKeepingMembers(document.map((part) => part.text));
  if ('value' in parsed) return [parsed.value];
  if (!parsed.mistake) throw new FileError(placeIn(file, text, text.trimEnd().length), CUT_OFF);
  const offset = (document[parsed.mistake.part]?.start ?? 0) + parsed.mistake.offset;
  const problem = 'not valid JSON, even with its placeholders filled in; correct the syntax at that position';
  throw new FileError(placeIn(file, text, offset), problem);
}

/** While YAML is parsed, a gap is its number between two of these. They are for private use, so no file has them. */
const MARK = '\uE000';
const MARKED = /\uE000(\d+)\uE000/g;
const ONLY_MARKED = /^\uE000\d+\uE000$/;

/** The indent of a line, with its dash if it starts a list's item. */
const leadOf = (line: string): string => /^ *(- )?/.exec(line)?.[0] ?? '';
const hasContent = (line: string): boolean => /^\s*[^\s#]/.test(line);

/** A block of lines may add to several lists and maps: to each one that it comes back out to. */
function linesForBlock(source: string, word: string): string[] {
  const withoutDirectives = source.split('\n').filter((line) => hasContent(replaceTags(line, () => '')));
  const lines: string[] = [];
  let outermost = Infinity;
  for (const line of withoutDirectives) {
    const lead = leadOf(line);
    const isItem = lead.endsWith('- ');
    const depth = isItem ? lead.length - 1.5 : lead.length;
    if (depth >= outermost) continue;
    outermost = depth;
    lines.push(isItem || /:(\s|$)/.test(line) ? `${lead}${word}: ${word}` : lead + word);
  }
  return lines;
}

/** A placeholder on a line of its own is the value of the key above it, or more of the list or map that it stands in. */
function lineForValue(source: string, word: string, column: number, above: readonly string[]): string {
  const indent = ' '.repeat(Math.min(Number(/indent[ (]+(\d+)/.exec(source)?.[1] ?? column), MAX_INDENT));
  const previous = above.at(-1) ?? '';
  const key = /:\s*$/.test(previous) ? leadOf(previous) : undefined;
  if (key !== undefined && indent.length <= key.length) return `${' '.repeat(key.length)}  ${word}`;
  const sibling = above.findLast((line) => line.search(/\S/) <= indent.length) ?? '';
  return `${leadOf(sibling) === `${indent}- ` ? `${indent}- ` : indent}${word}: ${word}`;
}

const MAX_INDENT = 200;
/** How far up the list or map around a placeholder is looked for. */
const MAX_LINES_ABOVE = 100;

/** Each line keeps its number, so that a syntax error has the right one. */
function withWordsForGaps(text: string, gaps: readonly Gap[]): string {
  const above: string[] = [];
  const output: string[] = [];
  const restOfLine = /[ \t]*(\r?\n|$)/y;
  let line = '';
  let from = 0;
  const write = (piece: string): void => {
    const [first = '', ...others] = piece.split('\n');
    line += first;
    for (const next of others) {
      output.push(line);
      if (hasContent(line)) above.push(line);
      line = next;
    }
  };
  for (const [index, { start, end, kind }] of gaps.entries()) {
    write(text.slice(from, start));
    from = restOfLine.lastIndex = end;
    const source = text.slice(start, end);
    const word = MARK + String(index) + MARK;
    const lineCount = source.split('\n').length;
    const isAlone = restOfLine.test(text) && line.trim() === '';
    let lines = kind === 'silent' ? [] : [word];
    if (isAlone && kind !== 'silent') {
      const isBlock = kind === 'block' && lineCount > 1;
      lines = isBlock
        ? linesForBlock(source, word)
        : [lineForValue(source, word, line.length, above.slice(-MAX_LINES_ABOVE))];
      line = '';
    }
    write(lines.join('\n') + '\n'.repeat(Math.max(0, lineCount - Math.max(1, lines.length))));
  }
  write(`${text.slice(from)}\n`);
  return output.join('\n');
}

function withGapsRestored(value: Json, sources: readonly string[]): Json {
  const restored = (text: string): string => text.replace(MARKED, (_, index: string) => sources[Number(index)] ?? '');
  if (typeof value === 'string') return restored(value);
  if (Array.isArray(value)) return value.map((item) => withGapsRestored(item, sources));
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([key, inner = null]): [string, Json] => {
    if (key !== inner || !ONLY_MARKED.test(key)) return [restored(key), withGapsRestored(inner, sources)];
    const unknown = unknownFor(restored(key));
    return [unknown, unknown];
  });
  const [only] = members;
  return only && members.length === 1 && isUnknown(only[0]) ? only[0] : Object.fromEntries(members);
}

function parseYamlTemplate(text: string, file: string): Json[] | undefined {
  const gaps = gapsIn(text, 'text');
  if (gaps.length === 0) return undefined;
  const sources = gaps.map(({ start, end }) => text.slice(start, end));
  return parseYaml(withWordsForGaps(text, gaps), file).map((document) => withGapsRestored(document, sources));
}

const syntaxOf = (text: string): 'json' | 'text' => (startsLikeJson(replaceTags(text, () => '')) ? 'json' : 'text');

/** A template in which one arm of a conditional, or one turn of a loop, is written out. */
export interface TemplateArm {
  readonly when: readonly string[];
  readonly text: string;
}

const MAX_ARMS = 50;
const MAX_CHARACTERS_FOR_ARMS = 128 * 1024;
const MAX_DIRECTIVE_LENGTH = 100;
/** What these hold is written elsewhere, if at all. */
const DEFINES = /^\W*(macro|call|set|define)\b/;

/** The arms of the blocks between two offsets, each followed by those inside it. Other blocks stay as they are. */
function* armsBetween({ when, text }: TemplateArm, from: number, to: number): Generator<TemplateArm> {
  const shown = ({ start, end }: Gap): string =>
    clip(text.slice(start, end).replace(/\s+/g, ' '), MAX_DIRECTIVE_LENGTH);
  for (const { start, end, directives = [] } of gapsIn(text, syntaxOf(text))) {
    const [opener] = directives;
    if (!opener || start < from || end > to || DEFINES.test(shown(opener))) continue;
    for (const [index, directive] of directives.slice(0, -1).entries()) {
      const body = text.slice(directive.end, directives[index + 1]?.start);
      const way = index === 0 ? shown(opener) : `${shown(directive)} of ${shown(opener)}`;
      const arm = {
        when: [...when, `the template enters ${way}`],
        text: text.slice(0, start) + body + text.slice(end),
      };
      yield arm;
      yield* armsBetween(arm, start, start + body.length);
    }
  }
}

/** `isCutShort` is true if there are more than are given. */
export function armsOf(text: string): { arms: TemplateArm[]; isCutShort: boolean } {
  const limit = text.length > MAX_CHARACTERS_FOR_ARMS ? 0 : MAX_ARMS;
  const arms: TemplateArm[] = [];
  for (const arm of armsBetween({ when: [], text }, 0, text.length)) {
    if (arms.length === limit) return { arms, isCutShort: true };
    arms.push(arm);
  }
  return { arms, isCutShort: false };
}

/** Gives undefined for a text that needs no filling in to be parsed. */
export function parseTemplate(text: string, file: string): Json[] | undefined {
  if (text.length > MAX_CHARACTERS) return undefined;
  return syntaxOf(text) === 'json' ? parseJsonTemplate(text, file) : parseYamlTemplate(text, file);
}

/** JSON or YAML as it is written. */
export function parseDocuments(text: string, file: string): Json[] {
  if (!startsLikeJson(text)) return parseYaml(text, file);
  try {
    return parseJson(text, file);
  } catch (error) {
    if (/\.ya?ml$/i.test(file)) return parseYaml(text, file);
    throw error;
  }
}
