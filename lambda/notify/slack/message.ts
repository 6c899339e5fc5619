// An alert as one Block Kit message.
import type { Alert, AlertFinding } from '../../../core/findings/alert';
import { attribution, detailLines, fixLines } from '../../../core/format/finding';
import { clip, printable } from '../../../core/format/words';
import { unique } from '../../../core/util/collections';
import { largestFit } from '../../../core/util/fit';
import { byteSize } from '../../../core/util/json';
import { footer, introduction, summary } from '../wording';
import { type Block, codeSection, context, escapeText, header, section } from './blocks';

/** The body of a post to an incoming webhook. */
export interface SlackMessage {
  /** Shown in notifications. */
  readonly text: string;
  readonly blocks: readonly Block[];
  readonly mrkdwn: false;
  readonly unfurl_links: false;
}

/** Slack allows 50 blocks; this leaves room for the closing ones. The size is kept low, to read well on a phone. */
const MAX_BLOCKS = 46;
const MAX_BYTES = 11_000;
const MAX_NOTIFICATION_LENGTH = 300;
const MAX_NAMES_LENGTH = 600;

const MARKS = { critical: '🔴', warning: '🟠', info: '🔵', resolved: '✅' } as const;

function titleSection(label: keyof typeof MARKS, title: string): Block {
  return section(`${MARKS[label]} ${label.toUpperCase()}  ${printable(title)}`);
}

function findingBlocks(finding: AlertFinding, now: number): Block[] {
  const rule = printable(finding.rule);
  if (finding.status === 'resolved') return [titleSection('resolved', finding.title), context(rule, finding.link)];

  const blocks = [titleSection(finding.severity, finding.title)];
  const details = detailLines(finding);
  if (details.length > 0) blocks.push(codeSection(details));
  blocks.push(section(fixLines(finding).join('\n')));
  const facts = [rule, attribution(finding, now)].filter(Boolean);
  blocks.push(context(facts.join(' · '), finding.link));
  return blocks;
}

function openingBlocks(alert: Alert, headline: string): Block[] {
  const opening = introduction(alert);
  if (opening) return [header(headline), section(opening)];
  // A single finding's title says all that the headline would.
  return alert.findings.length > 1 ? [header(headline)] : [];
}

function overflowSection(omitted: readonly AlertFinding[]): Block {
  const names = unique(omitted.map(({ family, resource }) => printable(family ?? resource)));
  const list = clip(names.join(', '), MAX_NAMES_LENGTH);
  return section(`and ${omitted.length} more, on ${list}. The email and drift-watch scan list them all.`);
}

const fitsOneMessage = (blocks: readonly Block[]): boolean =>
  blocks.length <= MAX_BLOCKS && byteSize(blocks) <= MAX_BYTES;

export function slackMessage(alert: Alert, now: number): SlackMessage {
  const { findings } = alert;
  const headline = printable(summary(alert));
  const blocksShowing = (count: number): Block[] => [
    ...openingBlocks(alert, headline),
    ...findings.slice(0, count).flatMap((finding) => findingBlocks(finding, now)),
  ];
  const fitting = largestFit(findings.length, (count) => fitsOneMessage(blocksShowing(count)));
  // The worst finding is shown even if it is too large.
  const shown = Math.max(1, fitting);

  const blocks = blocksShowing(shown);
  if (shown < findings.length) blocks.push(overflowSection(findings.slice(shown)));
  blocks.push(context(printable(footer(alert))));
  return { text: escapeText(headline, MAX_NOTIFICATION_LENGTH), blocks, mrkdwn: false, unfurl_links: false };
}
