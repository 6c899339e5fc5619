// Block Kit's pieces, within Slack's limits. Users' text goes only where Slack does not interpret it: plain text or a
// code block.
import type { ContextBlock, HeaderBlock, MrkdwnElement, PlainTextElement, SectionBlock } from '@slack/types';
import { clip, joinInLines } from '../../../../core/util/words';
import { splitToFit } from '../../alert/shorten';

export type SlackBlock = HeaderBlock | SectionBlock | ContextBlock;

const MAX_HEADER_LENGTH = 150;
/** Slack allows 3,000 characters a section. These are lower, to read well on a phone. */
const MAX_TEXT_LENGTH = 1_000;
const MAX_CODE_LENGTH = 2_900;
const MAX_CODE_LINES = 12;
const MAX_CODE_LINE_LENGTH = 240;
/** As much of a line as is sure to fit a block, even if every character of it must be escaped. */
const LINE_PIECE = /.{1,500}/gsu;

const CODE_FENCE = '```';

const escape = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Escapes, and cuts to length without splitting an entity. */
export function escapeText(text: string, maxLength: number): string {
  return clip(escape(text), maxLength).replace(/&\w{0,3}…$/, '…');
}

function plainText(text: string, maxLength = MAX_TEXT_LENGTH): PlainTextElement {
  return { type: 'plain_text', text: escapeText(text, maxLength), emoji: false };
}

const markdown = (text: string): MrkdwnElement => ({ type: 'mrkdwn', text, verbatim: true });

export const header = (text: string): HeaderBlock => ({ type: 'header', text: plainText(text, MAX_HEADER_LENGTH) });

export const section = (text: string): SectionBlock => ({ type: 'section', text: plainText(text) });

/** Slack interprets this text, so it must be escaped already, or checked. */
export const markdownSection = (text: string): SectionBlock => ({ type: 'section', text: markdown(text) });

/** A list of any length, in as many sections as it needs. */
export const listSections = (items: readonly string[]): SectionBlock[] =>
  joinInLines(items, MAX_TEXT_LENGTH).map((line) => section(line));

/** Any number of lines, in as many sections as they need, so that no command is cut off. */
export function lineSections(lines: readonly string[]): SectionBlock[] {
  const fits = (part: readonly string[]): boolean => escape(part.join('\n')).length <= MAX_TEXT_LENGTH;
  return splitToFit(lines, fits).map((part) => section(part.join('\n')));
}

/** Small print. The link is shown only if it leads to a console and holds nothing that Slack would interpret. */
export function context(text: string, consoleLink = ''): ContextBlock {
  const elements: ContextBlock['elements'] = [plainText(text)];
  if (/^https:\/\/console\.[\w./?=#-]+$/.test(consoleLink)) {
    elements.push(markdown(`<${consoleLink}|Open in the AWS console>`));
  }
  return { type: 'context', elements };
}

/** Lines for a code block. */
export interface CodeLines {
  readonly lines: readonly string[];
  /** How many of the first ones are shown whole, however many blocks they take. */
  readonly essential: number;
}

function codeLines(line: string, isEssential: boolean): string[] {
  // Padding only wraps badly on a phone.
  const unpadded = line.replace(/ {3,}/g, '  ');
  // A backtick would end the block, and Slack has no escape for it.
  const code = unpadded.replaceAll('`', 'ˋ');
  const pieces = isEssential ? (code.match(LINE_PIECE) ?? []) : [clip(code, MAX_CODE_LINE_LENGTH)];
  return pieces.map(escape);
}

function shownLines({ lines, essential }: CodeLines): string[] {
  const limit = Math.max(MAX_CODE_LINES, essential + 1);
  const kept = lines.length <= limit ? lines : lines.slice(0, limit - 1);
  const shown = kept.flatMap((line, index) => codeLines(line, index < essential));
  return kept.length < lines.length ? [...shown, `and ${lines.length - kept.length} more`] : shown;
}

function sectionsFor(lines: readonly string[]): SectionBlock[] {
  const fits = (part: readonly string[]): boolean =>
    part.length <= MAX_CODE_LINES && part.join('\n').length <= MAX_CODE_LENGTH;
  return splitToFit(lines, fits).map((part) => markdownSection(CODE_FENCE + part.join('\n') + CODE_FENCE));
}

/** Each list is cut by itself, so that many changes do not push out the sentences that say why they matter. */
export function codeSections(lists: readonly CodeLines[]): SectionBlock[] {
  const parts = lists.map(shownLines);
  const together = parts.flat();
  return together.length <= MAX_CODE_LINES ? sectionsFor(together) : parts.flatMap(sectionsFor);
}

/** What the blocks say, still escaped, for a message without blocks. */
export function blocksText(blocks: readonly SlackBlock[]): string {
  const elements = blocks.flatMap((block) => (block.type === 'context' ? block.elements : (block.text ?? [])));
  const texts = elements.flatMap((element) => (element.type === 'image' ? [] : element.text));
  return texts.join('\n').replaceAll(CODE_FENCE, '');
}
