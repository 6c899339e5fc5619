// Posts to an incoming webhook. The URL is the credential, so no error here may hold it, or anything that quotes it.
import { UserError } from '../../../core/util/errors';
import { isObject, tryParse } from '../../../core/util/json';
import type { Clock } from '../../../scan/clock';
import type { SlackMessage } from './message';

export type Posted =
  | { readonly outcome: 'sent' }
  | { readonly outcome: 'later'; readonly reason: string; readonly seconds?: number }
  | { readonly outcome: 'refused'; readonly reason: string };

export interface Patience {
  readonly clock: Clock;
  /** No attempt starts after this time. */
  readonly until: number;
  readonly timeout?: number;
}

const ATTEMPTS = 3;

/** The secret is the URL itself, or JSON with that one value, which is what the console makes by default. */
export function webhookUrl(secret: string): URL {
  const parsed = tryParse(secret);
  const values = isObject(parsed) ? Object.values(parsed) : [secret];
  const text = values.length === 1 && typeof values[0] === 'string' ? values[0].trim() : '';
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && url.hostname === '127.0.0.1')) return url;
  throw new UserError('The Slack secret does not hold an https URL: store the webhook URL as its whole value.');
}

function retryAfter(header: string | null, now: number): number {
  const seconds = /^\d+$/.test(header ?? '') ? Number(header) : (Date.parse(header ?? '') - now) / 1000;
  return Number.isNaN(seconds) ? 1 : Math.max(0, seconds);
}

async function postOnce(url: URL, message: SlackMessage, { clock, timeout = 10_000 }: Patience): Promise<Posted> {
  try {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(message) };
    const response = await fetch(url, { ...request, redirect: 'manual', signal: AbortSignal.timeout(timeout) });
    const body = await response.text().catch(() => '');
    if (response.ok) return { outcome: 'sent' };
    const reason = `Slack answered ${response.status}${/^[a-z_]{1,60}$/.test(body) ? ` ${body}` : ''}`;
    if (response.status === 429)
      return { outcome: 'later', reason, seconds: retryAfter(response.headers.get('retry-after'), clock.now()) };
    return { outcome: response.status >= 500 || response.status === 408 ? 'later' : 'refused', reason };
  } catch (error) {
    return {
      outcome: 'later',
      reason: (error as Error).name === 'TimeoutError' ? 'Slack did not answer in time' : 'Slack could not be reached',
    };
  }
}

/** Tries again while there is time, never sooner than Retry-After says. */
export async function post(url: URL, message: SlackMessage, patience: Patience): Promise<Posted> {
  for (let attempt = 1; ; attempt++) {
    const posted = await postOnce(url, message, patience);
    if (posted.outcome !== 'later') return posted;
    const wait = (posted.seconds ?? attempt) * 1000;
    if (attempt === ATTEMPTS || patience.clock.now() + wait > patience.until) return posted;
    await patience.clock.sleep(wait);
  }
}
