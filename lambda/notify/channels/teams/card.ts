// Microsoft Teams, through a Workflows webhook. An alert becomes Adaptive Cards: one, or as many as its essential entries need.
import type { Alert } from '../../../../core/findings/alert';
import { UserError } from '../../../../core/util/errors';
import { byteSize } from '../../../../core/util/json';
import { clip, joinInLines, printable } from '../../../../core/util/words';
import { changeLines } from '../../../../core/wording/changes';
import type { Entry } from '../../../../core/wording/entry';
import { inReadingOrder, nameList, sentenceLines, titleText } from '../../../../core/wording/finding';
import { muteHint } from '../../alert/mute-hint';
import { footer, introduction, isEssential, maxNames } from '../../alert/wording';
import { type Channel, outcomeOfStatus, type Post } from '../../shared/channel';
import {
  chatEntries,
  firstLine,
  MAX_HEADLINE_LENGTH,
  overflowText,
  smallPrint,
  statusOf,
  unpaddedFix,
} from '../../shared/chat';

interface TextStyle {
  readonly weight?: 'Bolder';
  readonly color?: 'Attention' | 'Warning' | 'Accent' | 'Good';
  readonly fontType?: 'Monospace';
  readonly isSubtle?: true;
  readonly selectAction?: { readonly type: 'Action.OpenUrl'; readonly url: string };
}

/** A TextBlock would read its text as Markdown. A TextRun does not. */
interface Line {
  readonly type: 'RichTextBlock';
  readonly spacing?: 'None';
  readonly separator?: true;
  readonly inlines: readonly [TextStyle & { readonly type: 'TextRun'; readonly text: string }];
}

/** The body of a card. */
export type TeamsCard = readonly Line[];

/** Teams takes about 28 KB, and says nothing of a card that it drops. This leaves room for the headline and for its own markup. */
const MAX_BYTES = 18_000;
/** Of an entry that is not essential: for its changes, and again for its sentences. */
const MAX_DETAIL_LINES = 12;
const MAX_DETAIL_LENGTH = 240;
/** As much of a line as is sure to fit a card. */
const PIECE_LENGTH = 1_000;
const LINE_PIECE = new RegExp(`.{1,${PIECE_LENGTH}}`, 'gsu');

const COLORS = { critical: 'Attention', warning: 'Warning', info: 'Accent', resolved: 'Good' } as const;
const CODE: TextStyle = { fontType: 'Monospace' };
const FAINT: TextStyle = { isSubtle: true };

/** Even a TextRun expands {{DATE()}} and {{TIME()}}, and takes <at> for a mention. A space of no width stops that. */
const literal = (text: string): string => text.replace(/\{(?=\{\s*(DATE|TIME))|<(?=\/?at\b)/gi, '$&\u200b');

/** None for an empty text, and several for a very long one. */
function lines(text: string, style: TextStyle = {}): Line[] {
  return (literal(text).match(LINE_PIECE) ?? []).map((piece) => ({
    type: 'RichTextBlock',
    spacing: 'None',
    inlines: [{ type: 'TextRun', text: piece, ...style }],
  }));
}

/** Leaves a gap above the first line. */
function paragraph([first, ...rest]: readonly Line[]): Line[] {
  return first ? [{ ...first, spacing: undefined }, ...rest] : [];
}

/** Lines under a rule. */
function heading(text: string, style: TextStyle): Line[] {
  return lines(text, style).map((line) => ({ ...line, spacing: undefined, separator: true }));
}

function titleLines(entry: Entry, ending = ''): Line[] {
  const status = statusOf(entry);
  const title = ending ? clip(titleText(entry), MAX_HEADLINE_LENGTH) + ending : titleText(entry);
  return heading(`${status.toUpperCase()}  ${title}`, { weight: 'Bolder', color: COLORS[status] });
}

function shortened(texts: readonly string[], entry: Entry): readonly string[] {
  if (isEssential(entry)) return texts;
  const shown = texts.slice(0, MAX_DETAIL_LINES).map((text) => clip(text, MAX_DETAIL_LENGTH));
  return shown.length < texts.length ? [...shown, `and ${texts.length - shown.length} more`] : shown;
}

function linkLines({ link }: Entry): Line[] {
  if (!link?.startsWith('https://console.')) return [];
  return lines('Open in the AWS console', { color: 'Accent', selectAction: { type: 'Action.OpenUrl', url: link } });
}

function entryLines(entry: Entry, alert: Alert, now: number): Line[] {
  // Padding only wraps badly on a phone.
  const changes = changeLines(entry.changes ?? []).map((line) => line.replace(/ {3,}/g, '  '));
  const details = inReadingOrder(
    entry,
    shortened(changes, entry).flatMap((text) => lines(text, CODE)),
    shortened(sentenceLines(entry), entry).flatMap((text) => lines(text)),
  );
  const hints = muteHint(entry, alert)?.split('\n') ?? [];
  return [
    ...titleLines(entry),
    ...joinInLines(nameList(entry, maxNames(entry)), PIECE_LENGTH).flatMap((text) => lines(text)),
    ...details.flat(),
    ...paragraph(unpaddedFix(entry).flatMap((text) => lines(text))),
    ...paragraph(lines(smallPrint(entry, now), FAINT)),
    ...linkLines(entry),
    ...hints.flatMap((text) => lines(text, FAINT)),
  ];
}

const fitsOneCard = (card: TeamsCard): boolean => byteSize(card) <= MAX_BYTES;

/** Entries that are not essential get the room that is left, and are otherwise counted. */
function layOut(alert: Alert, now: number): TeamsCard[] {
  const entries = chatEntries(alert);
  const full: TeamsCard[] = [];
  let card: Line[] = [];
  for (const [position, entry] of entries.entries()) {
    const own = entryLines(entry, alert, now);
    if (position > 0 && !fitsOneCard([...card, ...own])) {
      if (!isEssential(entry)) return [...full, [...card, ...heading(overflowText(entries.slice(position)), {})]];
      full.push(card);
      card = [];
    }
    for (const line of own) {
      if (!fitsOneCard([...card, line])) {
        full.push(card);
        card = titleLines(entry, ' (continued)');
      }
      card.push(line);
    }
  }
  return [...full, card];
}

function teamsCards(alert: Alert, now: number): TeamsCard[] {
  return layOut(alert, now).map((card, index) => [
    ...lines(firstLine(alert, index > 0), { weight: 'Bolder' }),
    ...lines(index === 0 ? (introduction(alert) ?? '') : ''),
    ...card,
    ...heading(printable(footer(alert)), FAINT),
  ]);
}

const CONNECTOR_URL = /^https:\/\/([^/]*\.)?(webhook\.office|outlook\.office(365)?)\.com\//i;
const HOW_TO_GET_ONE =
  'make a workflow from the template "Send webhook alerts to a channel", and store its whole URL as the value of the secret';

function address(body: TeamsCard, url: string): Post {
  if (CONNECTOR_URL.test(url)) {
    throw new UserError(
      `The Teams route's secret holds the URL of an Office 365 connector, which Microsoft has retired: ${HOW_TO_GET_ONE}.`,
    );
  }
  // A shell cuts an unquoted URL at its first ampersand, and the signature comes last.
  if (!/[?&]sig=./.test(url)) {
    throw new UserError(`The Teams route's secret holds no URL with a "sig" parameter: ${HOW_TO_GET_ONE}.`);
  }
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.2',
    msteams: { width: 'Full' },
    body,
  };
  const attachment = { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content };
  return { url, body: { type: 'message', attachments: [attachment] } };
}

export const teams: Channel<'teams', TeamsCard> = {
  // A connection may post 25 times in 5 minutes. The webhook accepts more, and the flow then fails unseen.
  pauseMs: 12_000,
  render: teamsCards,
  address,
  // The answer's text could quote the URL.
  classify: (status) => ({ outcome: outcomeOfStatus(status) }),
};
