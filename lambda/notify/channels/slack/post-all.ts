// Posts an alert's messages in turn, at the pace that Slack allows.
import type { SlackPost } from './message';
import { post, type PostResult, type RetryOptions } from './webhook';

const POST_INTERVAL_MS = 1_000;

export interface PostProgress {
  /** How many of the messages Slack took. */
  readonly posted: number;
  /** Of the last attempt. */
  readonly result: PostResult;
}

/** Stops at the first failure, or when time is up. */
export async function postAll(url: URL, posts: readonly SlackPost[], options: RetryOptions): Promise<PostProgress> {
  const { clock, deadline } = options;
  for (const [posted, { message }] of posts.entries()) {
    if (posted > 0) {
      if (clock.now() + POST_INTERVAL_MS > deadline) {
        return { posted, result: { outcome: 'retry', reason: 'Time ran out' } };
      }
      await clock.sleep(POST_INTERVAL_MS);
    }
    const result = await post(url, message, options);
    if (result.outcome !== 'sent') return { posted, result };
  }
  return { posted: posts.length, result: { outcome: 'sent' } };
}
