// An alert as one Block Kit message. Users' text goes only where Slack does not interpret it: plain text or a code block.
import type { Alert, AlertFinding } from '../../../core/findings/alert';
import { unique } from '../../../core/util/collections';
import { attribution, detailLines, fixLines } from '../../../core/format/finding';
import { clip, printable } from '../../../core/format/words';
import { byteSize } from '../../../core/util/json';
import { introduction, origin, summary } from '../email';

type Text = { type: 'plain_text'; text: string; emoji: false } | { type: 'mrkdwn'; text: string; verbatim: true };
type Block = { type: 'header' | 'section'; text: Text } | { type: 'context'; elements: Text[] };

export interface SlackMessage {
  readonly text: string;
  readonly blocks: readonly Block[];
  readonly mrkdwn: false;
  readonly unfurl_links: false;
}

/** Slack allows 50 blocks and 3,000 characters a section. The size is kept far lower, to read well on a phone. */
const MOST_BLOCKS = 46;
const MOST_BYTES = 11_000;
const MOST_LINES = 12;

const MARKS = { critical: '🔴', warning: '🟠', info: '🔵', resolved: '✅' } as const;

/** Escapes, and cuts to Slack's limit without splitting an entity. */
function escape(text: string, length: number): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return clip(escaped, length).replace(/&\w{0,3}…$/, '…');
}

const plain = (text: string, length = 1_000): Text => ({
  type: 'plain_text',
  text: escape(text, length),
  emoji: false,
});
const markup = (text: string): Text => ({ type: 'mrkdwn', text, verbatim: true });

function codeBlock(lines: readonly string[]): Block[] {
  if (lines.length === 0) return [];
  const shown =
    lines.length > MOST_LINES
      ? [...lines.slice(0, MOST_LINES - 1), `and ${lines.length - MOST_LINES + 1} more`]
      : lines;
  // A backtick would end the block, and Slack has no escape for it. Padding only wraps badly on a phone.
  const text = shown
    .map((line) => clip(line.replace(/ {3,}/g, '  '), 240))
    .join('\n')
    .replaceAll('`', 'ˋ');
  return [{ type: 'section', text: markup(`\`\`\`${escape(text, 2_900)}\`\`\``) }];
}

function findingBlocks(finding: AlertFinding, now: number): Block[] {
  const label = finding.status === 'resolved' ? 'resolved' : finding.severity;
  const title: Block = {
    type: 'section',
    text: plain(`${MARKS[label]} ${label.toUpperCase()}  ${printable(finding.title)}`),
  };
  const link = /^https:\/\/console\.[\w./?=#-]+$/.test(finding.link ?? '')
    ? [markup(`<${finding.link ?? ''}|Open in the AWS console>`)]
    : [];
  const who = label === 'resolved' ? '' : attribution(finding, now);
  const context: Block = {
    type: 'context',
    elements: [plain([printable(finding.rule), who].filter(Boolean).join(' · ')), ...link],
  };
  if (label === 'resolved') return [title, context];
  return [
    title,
    ...codeBlock(detailLines(finding)),
    { type: 'section', text: plain(fixLines(finding).join('\n')) },
    context,
  ];
}

export function slackMessage(alert: Alert, now: number): SlackMessage {
  const headline = printable(summary(alert));
  const opening = introduction(alert);
  const blocks: Block[] = opening || alert.findings.length > 1 ? [{ type: 'header', text: plain(headline, 150) }] : [];
  if (opening) blocks.push({ type: 'section', text: plain(opening) });

  let shown = 0;
  for (const finding of alert.findings) {
    const next = findingBlocks(finding, now);
    if (shown > 0 && (blocks.length + next.length > MOST_BLOCKS || byteSize([blocks, next]) > MOST_BYTES)) break;
    blocks.push(...next);
    shown++;
  }
  const rest = alert.findings.slice(shown);
  if (rest.length > 0) {
    const names = unique(rest.map(({ family, resource }) => printable(family ?? resource))).join(', ');
    blocks.push({
      type: 'section',
      text: plain(`and ${rest.length} more, on ${clip(names, 600)}. The email and drift-watch scan list them all.`),
    });
  }
  blocks.push({ type: 'context', elements: [plain(printable(origin(alert)))] });
  return { text: escape(headline, 300), blocks, mrkdwn: false, unfurl_links: false };
}
