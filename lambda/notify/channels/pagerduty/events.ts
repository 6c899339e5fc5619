// PagerDuty's Events API v2. lambda/paging decides which incidents open and resolve; all that comes by `render` is a change.
import type { Alert, AlertFinding } from '../../../../core/findings/alert';
import { worstOf } from '../../../../core/findings/finding';
import { PAGERDUTY_URL, type Route } from '../../../../core/settings/channels';
import { leadingWithin, unique } from '../../../../core/util/collections';
import { UserError } from '../../../../core/util/errors';
import { clip, printable } from '../../../../core/util/words';
import { entriesOf, type Entry } from '../../../../core/wording/entry';
import { detailLines, fixLines, nameList, scopeText, titleText } from '../../../../core/wording/finding';
import { muteHint } from '../../alert/mute-hint';
import { summary } from '../../alert/summary';
import { introduction, maxNames, whoAndWhen } from '../../alert/wording';
import { type Channel, outcomeOfStatus, type Post } from '../../shared/channel';

interface Description {
  readonly payload: Readonly<Record<string, unknown>>;
  readonly links: readonly { readonly href: string; readonly text: string }[];
}

/** The body of a post, without its routing key. One with no action is a change event. */
export type PagerDutyEvent =
  | Description
  | (Description & { readonly event_action: 'trigger'; readonly dedup_key: string; readonly client: string })
  | { readonly event_action: 'resolve'; readonly dedup_key: string };

/** PagerDuty takes 1,024 characters. This many are sure to fit in as many bytes. */
const MAX_SUMMARY_LENGTH = 250;
/** PagerDuty takes 512 KB in all, and quotes and backslashes double in JSON. */
const MAX_DETAIL_BYTES = 200_000;

const ROUTING_KEY = /^[a-z\d]{32}$/i;

function entryLines(entry: Entry, alert: Alert): string[] {
  const lines = [
    `${titleText(entry)}  [${printable(entry.rules.join(', '))}]`,
    nameList(entry, maxNames(entry)).join(', '),
    ...detailLines(entry),
    whoAndWhen(entry),
    ...fixLines(entry),
    muteHint(entry, alert) ?? '',
  ];
  return [...lines.filter(Boolean), ''];
}

function detailsOf(entries: readonly Entry[], alert: Alert): string {
  const lines = entries.flatMap((entry) => entryLines(entry, alert));
  const shown = leadingWithin(lines, MAX_DETAIL_BYTES);
  const rest = shown.length < lines.length ? ['The rest did not fit. The email and drift-watch scan list it all.'] : [];
  return [introduction(alert) ?? '', ...shown, ...rest].join('\n').trim();
}

function describe(whole: Alert, findings: readonly AlertFinding[]): Description {
  // The summary of a baseline would only count its findings.
  const kind = whole.kind === 'test' ? 'test' : 'findings';
  const alert: Alert = { ...whole, kind, severity: worstOf(findings), findings };
  const entries = entriesOf(findings);
  const [{ link } = {}] = entries;
  return {
    payload: {
      summary: clip(printable(summary(alert, MAX_SUMMARY_LENGTH)), MAX_SUMMARY_LENGTH),
      source: scopeText(alert),
      timestamp: alert.at,
      custom_details: { details: detailsOf(entries, alert) },
    },
    links: link?.startsWith('https://console.') ? [{ href: link, text: 'Open in the AWS console' }] : [],
  };
}

export function triggerEvent(key: string, alert: Alert, findings: readonly AlertFinding[]): PagerDutyEvent {
  const { payload, links } = describe(alert, findings);
  const [component, ...others] = unique(findings.map(({ subject }) => printable(subject.name)));
  const about = others.length === 0 ? { component, class: findings[0]?.rule } : {};
  return {
    event_action: 'trigger',
    dedup_key: key,
    client: 'ecs-drift-watch',
    payload: { ...payload, ...about, severity: 'critical' },
    links,
  };
}

export const resolveEvent = (key: string): PagerDutyEvent => ({ event_action: 'resolve', dedup_key: key });

/** A test alert is a change event too, so that it wakes nobody and leaves nothing open. */
function changeEvents(alert: Alert): PagerDutyEvent[] {
  if (alert.kind === 'test') return [describe(alert, [])];
  return entriesOf(alert.findings).map(({ members }) => describe(alert, members.flat()));
}

function address(event: PagerDutyEvent, key: string, { url = PAGERDUTY_URL }: Route<'pagerDuty'>): Post {
  if (!ROUTING_KEY.test(key)) {
    const found = key.includes('://') ? 'a URL' : 'no routing key';
    throw new UserError(
      `The PagerDuty route's secret holds ${found}: store the 32 letters and digits of an Events API v2 integration key as its whole value.`,
    );
  }
  const isChange = !('event_action' in event);
  if (isChange && key.startsWith('R')) {
    throw new UserError(
      "The PagerDuty route's secret holds the key of a global orchestration, which takes no change events: store a service's own integration key.",
    );
  }
  const path = isChange ? '/v2/change/enqueue' : '/v2/enqueue';
  return { url: url.replace(/\/$/, '') + path, body: { routing_key: key, ...event } };
}

export const pagerDuty: Channel<'pagerDuty', PagerDutyEvent> = {
  // A key takes about 120 events a minute.
  pauseMs: 500,
  render: changeEvents,
  address,
  // The answer's text could quote the key.
  classify: (status) => ({ outcome: outcomeOfStatus(status) }),
};
