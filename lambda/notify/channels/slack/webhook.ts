// Posts to an incoming webhook. The URL is the credential, so no error here may hold it, or anything that quotes it.
import type { Clock } from '../../../../aws/client/timing';
import { UserError } from '../../../../core/util/errors';
import { isObject, tryParse } from '../../../../core/util/json';
import { asPlainText, type SlackMessage } from './message';

export type PostResult =
  | { readonly outcome: 'sent' }
  | { readonly outcome: 'retry'; readonly reason: string; readonly retryAfterSeconds?: number }
  /** Slack takes messages at this URL, but not this one. */
  | { readonly outcome: 'invalid'; readonly reason: string }
  | { readonly outcome: 'refused'; readonly reason: string };

export interface RetryOptions {
  readonly clock: Clock;
  /** No attempt starts after this time. */
  readonly deadline: number;
  /** For one attempt. */
  readonly timeoutMs?: number;
}

const MAX_ATTEMPTS = 3;
const DEFAULT_TIMEOUT_MS = 10_000;

/** The secret is the URL itself, or JSON with that one value, which is what the console makes by default. */
function secretValue(secret: string): string {
  const parsed = tryParse(secret);
  if (!isObject(parsed)) return secret;
  const [value, ...others] = Object.values(parsed);
  return typeof value === 'string' && others.length === 0 ? value : '';
}

function isPrivateInTransit({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && hostname === '127.0.0.1');
}

export function webhookUrl(secret: string): URL {
  const text = secretValue(secret).trim();
  if (!URL.canParse(text) || !isPrivateInTransit(new URL(text))) {
    throw new UserError('The Slack secret does not hold an https URL: store the webhook URL as its whole value.');
  }
  return new URL(text);
}

/** Retry-After holds a number of seconds, or a date. */
function retryAfterSeconds(response: Response, now: number): number {
  const value = response.headers.get('retry-after') ?? '';
  if (/^\d+$/.test(value)) return Number(value);
  const date = Date.parse(value);
  if (Number.isNaN(date)) return 1;
  return Math.max(0, (date - now) / 1000);
}

async function readResult(response: Response, clock: Clock): Promise<PostResult> {
  const body = await response.text().catch(() => '');
  if (response.ok) return { outcome: 'sent' };

  const { status } = response;
  // Any other body could quote the URL.
  const isErrorCode = /^[a-z_]{1,60}$/.test(body);
  const reason = isErrorCode ? `Slack answered ${status} ${body}` : `Slack answered ${status}`;
  if (status === 429) return { outcome: 'retry', reason, retryAfterSeconds: retryAfterSeconds(response, clock.now()) };
  if (status >= 500 || status === 408) return { outcome: 'retry', reason };
  if (status === 400 || status === 413) return { outcome: 'invalid', reason };
  return { outcome: 'refused', reason };
}

async function postOnce(url: URL, message: SlackMessage, options: RetryOptions): Promise<PostResult> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(message),
      redirect: 'manual',
      signal: AbortSignal.timeout(options.timeoutMs ?? DEFAULT_TIMEOUT_MS),
    });
    return await readResult(response, options.clock);
  } catch (error) {
    const timedOut = (error as Error).name === 'TimeoutError';
    return { outcome: 'retry', reason: timedOut ? 'Slack did not answer in time' : 'Slack could not be reached' };
  }
}

/** Tries again while there is time, never sooner than Retry-After says. */
async function postWithRetries(url: URL, message: SlackMessage, options: RetryOptions): Promise<PostResult> {
  const { clock, deadline } = options;
  for (let attempt = 1; ; attempt++) {
    const result = await postOnce(url, message, options);
    if (result.outcome !== 'retry' || attempt === MAX_ATTEMPTS) return result;
    const waitMs = (result.retryAfterSeconds ?? attempt) * 1000;
    if (clock.now() + waitMs > deadline) return result;
    await clock.sleep(waitMs);
  }
}

/** Not all of Slack's limits on blocks are documented, so a message that it finds invalid is sent again as plain text. */
export async function post(url: URL, message: SlackMessage, options: RetryOptions): Promise<PostResult> {
  const result = await postWithRetries(url, message, options);
  if (result.outcome !== 'invalid') return result;
  return postWithRetries(url, asPlainText(message), options);
}
