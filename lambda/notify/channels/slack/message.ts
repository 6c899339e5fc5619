// Slack's incoming webhooks. An alert becomes Block Kit messages: one, or as many as its essential entries need.
import type { Alert } from '../../../../core/findings/alert';
import { isResolved } from '../../../../core/findings/finding';
import { accessFirst, affectsAccess } from '../../../../core/findings/group';
import { largestFit, unique } from '../../../../core/util/collections';
import { byteSize } from '../../../../core/util/json';
import { clip, printable } from '../../../../core/util/words';
import { changeLines } from '../../../../core/wording/changes';
import type { Entry } from '../../../../core/wording/entry';
import { inReadingOrder, nameList, sentenceLines, titleText } from '../../../../core/wording/finding';
import { muteHint } from '../../alert/mute-hint';
import { footer, introduction, isEssential, maxNames } from '../../alert/wording';
import { type Channel, outcomeOfStatus } from '../../shared/channel';
import {
  chatEntries,
  firstLine,
  headline,
  MAX_HEADLINE_LENGTH,
  overflowText,
  smallPrint,
  statusOf,
  unpaddedFix,
} from '../../shared/chat';
import {
  blocksText,
  codeSections,
  context,
  escapeText,
  header,
  lineSections,
  listSections,
  markdownSection,
  section,
  type SlackBlock,
} from './blocks';

/** The body of a post to an incoming webhook. */
export interface SlackMessage {
  /** Shown in notifications, and in the channel if there are no blocks. */
  readonly text: string;
  readonly blocks?: readonly SlackBlock[];
  readonly mrkdwn: false;
  readonly unfurl_links: false;
}

/** An entry's blocks, or as many of them as fit a message. */
interface Part {
  readonly entry: Entry;
  readonly blocks: readonly SlackBlock[];
}

/** Slack refuses over 50 blocks, or about 13,200 characters of them. These leave room for the opening and closing ones. */
const MAX_BLOCKS = 46;
const MAX_BYTES = 10_500;
const MAX_NOTIFICATION_LENGTH = 300;

const MARKS = { critical: '🔴', warning: '🟠', info: '🔵', resolved: '✅' } as const;

/** What makes an entry essential is in its sentences and in its changes of access, so those are not cut. */
function detailBlocks(entry: Entry): SlackBlock[] {
  const changes = accessFirst(entry.changes ?? []);
  const sentences = sentenceLines(entry);
  const isWhole = isEssential(entry) || entry.ownFacts.length > 0;
  const changeCode = { lines: changeLines(changes), essential: changes.filter(affectsAccess).length };
  const sentenceCode = { lines: sentences, essential: isWhole ? sentences.length : 0 };
  return codeSections(inReadingOrder(entry, changeCode, sentenceCode));
}

function titleLine(entry: Entry): string {
  const status = statusOf(entry);
  return `${MARKS[status]} ${status.toUpperCase()}  ${titleText(entry)}`;
}

function entryBlocks(entry: Entry, alert: Alert, now: number): SlackBlock[] {
  const names = listSections(nameList(entry, maxNames(entry)));
  const hint = muteHint(entry, alert);
  return [
    section(titleLine(entry)),
    ...names,
    ...detailBlocks(entry),
    ...lineSections(unpaddedFix(entry)),
    context(smallPrint(entry, now), entry.link),
    ...(hint === undefined ? [] : [context(hint)]),
  ];
}

const fitsOneMessage = (blocks: readonly SlackBlock[]): boolean =>
  blocks.length <= MAX_BLOCKS && byteSize(blocks) <= MAX_BYTES;

/** An entry that is too large for a message goes on in the next, under a line that says whose it is. */
function partsOf(entry: Entry, alert: Alert, now: number): Part[] {
  const remaining = entryBlocks(entry, alert, now);
  const reminder = section(`${clip(titleLine(entry), MAX_HEADLINE_LENGTH)} (continued)`);
  const parts: Part[] = [];
  while (remaining.length > 0) {
    const opening = parts.length > 0 ? [reminder] : [];
    const fitting = largestFit(remaining.length, (count) => fitsOneMessage([...opening, ...remaining.slice(0, count)]));
    parts.push({ entry, blocks: [...opening, ...remaining.splice(0, Math.max(1, fitting))] });
  }
  return parts;
}

const blocksOf = (parts: readonly Part[]): SlackBlock[] => parts.flatMap(({ blocks }) => blocks);

/** The blocks of each message. Entries that are not essential get the room that is left, and are otherwise counted. */
function layOut(alert: Alert, now: number): SlackBlock[][] {
  const remaining = chatEntries(alert).flatMap((entry) => partsOf(entry, alert, now));
  const pages: SlackBlock[][] = [];
  for (;;) {
    const fitting = largestFit(remaining.length, (count) => fitsOneMessage(blocksOf(remaining.slice(0, count))));
    const shown = remaining.splice(0, Math.max(1, fitting));
    const [next] = remaining;
    if (!next) return [...pages, blocksOf(shown)];

    const isMidEntry = next.entry === shown.at(-1)?.entry;
    if (!isMidEntry && !isEssential(next.entry)) {
      const omitted = unique(remaining.map(({ entry }) => entry));
      return [...pages, [...blocksOf(shown), section(overflowText(omitted))]];
    }
    pages.push(blocksOf(shown));
  }
}

export function slackMessages(alert: Alert, now: number): SlackMessage[] {
  const opening = introduction(alert);
  return layOut(alert, now).map((page, index) => {
    const isContinued = index > 0;
    const blocks = [
      header(firstLine(alert, isContinued)),
      ...(opening && !isContinued ? [section(opening)] : []),
      ...page,
      context(printable(footer(alert))),
    ];
    const text = escapeText(headline(alert, isContinued), MAX_NOTIFICATION_LENGTH);
    return { text, blocks, mrkdwn: false, unfurl_links: false };
  });
}

/** Once an alert, in its first message, where the critical entries are. The settings have checked that it is a mention. */
function withMention(messages: SlackMessage[], { findings }: Alert, mention: string | undefined): SlackMessage[] {
  const [first, ...rest] = messages;
  const isUrgent = findings.some((finding) => finding.severity === 'critical' && !isResolved(finding));
  if (!first || !isUrgent || mention === undefined) return messages;
  const blocks = [markdownSection(mention), ...(first.blocks ?? [])];
  return [{ ...first, text: `${first.text} ${mention}`, blocks }, ...rest];
}

/** Not all of Slack's limits on blocks are documented, so a message that it finds invalid is sent again without them. */
function asPlainText({ blocks = [], ...message }: SlackMessage): SlackMessage {
  return { ...message, text: blocksText(blocks) };
}

/** Any other body could quote the URL. */
const ERROR_CODE = /^[a-z_]{1,60}$/;

export const slack: Channel<'slack', SlackMessage> = {
  pauseMs: 1_000,
  render: (alert, now, { mention }) => withMention(slackMessages(alert, now), alert, mention),
  address: (message, webhookUrl) => ({ url: webhookUrl, body: message }),
  classify: (status, body) => ({ outcome: outcomeOfStatus(status), code: ERROR_CODE.exec(body)?.[0] }),
  simplify: asPlainText,
};
