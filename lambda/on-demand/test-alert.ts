import type { Scope } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { makeAlert } from '../notify/alert/pack';
import { send } from '../notify/alert/send';
import { topicPublisher } from '../notify/topic';
import { environment } from '../runtime/environment';

/** Sends a test alert to both topics, and gives their ARNs. */
export async function sendTestAlert(scope: Scope, now: number): Promise<string[]> {
  const topics = [environment('ALERT_TOPIC_ARN'), environment('ALARM_TOPIC_ARN')];
  const alert = makeAlert('test', scope, [], now);
  const failures: string[] = [];
  for (const topic of topics) {
    const problem = await send(topicPublisher(topic, environment('WATCH_NAME')), alert);
    if (problem !== undefined) failures.push(`${topic}: ${problem}`);
  }
  if (failures.length > 0) throw new UserError(`The test alert was not sent to ${failures.join('; ')}.`);
  return topics;
}
