// Block Kit's pieces, within Slack's limits. Users' text goes only where Slack does not interpret it: plain text or a
// code block.
import type { ContextBlock, HeaderBlock, MrkdwnElement, PlainTextElement, SectionBlock } from '@slack/types';
import { clip, joinInLines } from '../../../core/format/words';

export type Block = HeaderBlock | SectionBlock | ContextBlock;

const MAX_HEADER_LENGTH = 150;
/** Slack allows 3,000 characters a section. These are lower, to read well on a phone. */
const MAX_TEXT_LENGTH = 1_000;
const MAX_CODE_LENGTH = 2_900;
const MAX_CODE_LINES = 12;
const MAX_CODE_LINE_LENGTH = 240;

const CODE_FENCE = '```';

/** Escapes, and cuts to length without splitting an entity. */
export function escapeText(text: string, maxLength: number): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return clip(escaped, maxLength).replace(/&\w{0,3}…$/, '…');
}

function plainText(text: string, maxLength = MAX_TEXT_LENGTH): PlainTextElement {
  return { type: 'plain_text', text: escapeText(text, maxLength), emoji: false };
}

const markdown = (text: string): MrkdwnElement => ({ type: 'mrkdwn', text, verbatim: true });

export const header = (text: string): HeaderBlock => ({ type: 'header', text: plainText(text, MAX_HEADER_LENGTH) });

export const section = (text: string): SectionBlock => ({ type: 'section', text: plainText(text) });

/** A list of any length, in as many sections as it needs. */
export const listSections = (items: readonly string[]): SectionBlock[] =>
  joinInLines(items, MAX_TEXT_LENGTH).map((line) => section(line));

/** Small print. The link is shown only if it leads to a console and holds nothing that Slack would interpret. */
export function context(text: string, consoleLink = ''): ContextBlock {
  const elements: ContextBlock['elements'] = [plainText(text)];
  if (/^https:\/\/console\.[\w./?=#-]+$/.test(consoleLink)) {
    elements.push(markdown(`<${consoleLink}|Open in the AWS console>`));
  }
  return { type: 'context', elements };
}

function firstLines(lines: readonly string[]): readonly string[] {
  if (lines.length <= MAX_CODE_LINES) return lines;
  const shown = lines.slice(0, MAX_CODE_LINES - 1);
  return [...shown, `and ${lines.length - shown.length} more`];
}

function codeLine(line: string): string {
  // Padding only wraps badly on a phone.
  const unpadded = line.replace(/ {3,}/g, '  ');
  // A backtick would end the block, and Slack has no escape for it.
  return clip(unpadded, MAX_CODE_LINE_LENGTH).replaceAll('`', 'ˋ');
}

function codeSection(lines: readonly string[]): SectionBlock {
  const code = firstLines(lines).map(codeLine).join('\n');
  return { type: 'section', text: markdown(CODE_FENCE + escapeText(code, MAX_CODE_LENGTH) + CODE_FENCE) };
}

/** Many changes are cut by themselves, so that they do not push out the sentences that say why they matter. */
export function codeSections(changes: readonly string[], sentences: readonly string[]): SectionBlock[] {
  const together = [...changes, ...sentences];
  const parts = together.length <= MAX_CODE_LINES ? [together] : [changes, sentences];
  return parts.filter((lines) => lines.length > 0).map(codeSection);
}
