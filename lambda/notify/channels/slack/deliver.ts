import type { Context, SQSRecord } from 'aws-lambda';
import { systemClock as clock } from '../../../../aws/client/timing';
import { SLACK_RETRIES, slackRouteId } from '../../../../core/contract/function-contract';
import type { Alert } from '../../../../core/findings/alert';
import { UserError } from '../../../../core/util/errors';
import { digest } from '../../../../core/util/json';
import { Undeliverable } from '../../../runtime/consume';
import { deadlineOf, environment } from '../../../runtime/environment';
import { enqueue, postpone } from '../../../runtime/queues';
import { loadSetup } from '../../../runtime/setup';
import { logger } from '../../../runtime/telemetry';
import { type SlackPost, slackPosts } from './message';
import { postAll, type PostProgress } from './post-all';
import { route } from './route';
import { readSecret } from './secret';
import { webhookUrl } from './webhook';

/** How far an alert got. One entry may span messages, so this counts messages and not findings. */
interface Bookmark {
  /** Wording the alert as at this time gives the same messages again. */
  readonly wordedAt: number;
  readonly posted: number;
  /** Of the messages that were posted. */
  readonly digest: string;
}

interface QueuedAlert extends Alert {
  readonly bookmark?: Bookmark;
}

/** All the attempts must fit into the four days for which the queue keeps a message, or it is lost unnoticed. */
const MAX_DELAY_SECONDS = 3 * 60 * 60;

/** Each return to the queue uses up an attempt, so a short Retry-After must not shorten the wait. */
function delaySeconds(retryAfterSeconds: number): number {
  const seconds = Math.max(retryAfterSeconds, SLACK_RETRIES.minDelaySeconds);
  return Math.min(seconds, MAX_DELAY_SECONDS);
}

/** A deploy in between may have changed the messages. They are then all posted, since a repeat is better than a gap. */
function postedBefore(posts: readonly SlackPost[], bookmark: Bookmark | undefined): number {
  if (!bookmark) return 0;
  return digest(posts.slice(0, bookmark.posted)) === bookmark.digest ? bookmark.posted : 0;
}

/** Queues the alert again with a bookmark, so that what Slack has taken is not posted again. */
async function queueRest(alert: Alert, bookmark: Bookmark, { result }: PostProgress): Promise<void> {
  const retryAfterSeconds = result.outcome === 'retry' ? result.retryAfterSeconds : undefined;
  await enqueue(environment('QUEUE_URL'), JSON.stringify({ ...alert, bookmark }), retryAfterSeconds ?? 1);
  logger.info('Sent part of an alert to Slack, and queued the rest', { posted: bookmark.posted });
}

/** Sends this webhook's part of an alert. Each webhook has its own queue and function, so none can hold up another. */
export async function deliverToSlack(alert: QueuedAlert, record: SQSRecord, context: Context): Promise<void> {
  const { settings, own } = loadSetup(context);
  const ownId = environment('SLACK_ROUTE');
  const filter = settings.slack.find(({ name }, position) => slackRouteId(name, position) === ownId) ?? {};
  const routed = route(alert, filter, settings.slack);
  if (!routed) return;

  // Read for every alert, so that a replaced webhook takes effect at once.
  const url = webhookUrl(await readSecret(environment('SLACK_SECRET_ARN'), own.account));
  const wordedAt = alert.bookmark?.wordedAt ?? clock.now();
  const posts = slackPosts(routed, wordedAt);
  const start = postedBefore(posts, alert.bookmark);
  const progress = await postAll(url, posts.slice(start), { clock, deadline: deadlineOf(context, clock.now()) });
  const { result } = progress;
  const posted = start + progress.posted;
  // The bookmark only moves forward, so this ends. Without progress, the queue counts the attempts.
  if (posted > start && posted < posts.length) {
    return queueRest(routed, { wordedAt, posted, digest: digest(posts.slice(0, posted)) }, progress);
  }
  switch (result.outcome) {
    case 'sent':
      logger.info('Sent to Slack', { findings: routed.findings.length });
      return;
    case 'invalid':
    case 'refused':
      throw new Undeliverable(
        `${result.reason}: the webhook is revoked or refuses the message. Store a working URL in the secret, then redrive the dead letters.`,
      );
    case 'retry':
      if (result.retryAfterSeconds !== undefined) {
        await postpone(environment('QUEUE_URL'), record, delaySeconds(result.retryAfterSeconds));
      }
      throw new UserError(`${result.reason}: the alert stays in the queue and will be tried again.`);
  }
}
