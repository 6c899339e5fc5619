// Whether alerts and alarms can reach anyone, and whether any were given up on.
import { type DoctorCheck, failed, passed, remark } from '../../../core/contract/answers';
import type { DeployedSettings } from '../../../core/settings/settings';
import { safeMessage } from '../../../core/util/errors';
import { plural } from '../../../core/util/words';
import { countSubscribers } from '../../notify/topic';
import { environment } from '../../runtime/environment';
import { countMessages } from '../../runtime/queues';

const CONFIRM =
  'open the link in the email from AWS Notifications; to have it sent again, use Request confirmation in the SNS console';

async function checkTopic(name: string, topicArn: string, howToSubscribe: string): Promise<DoctorCheck> {
  const counts = await countSubscribers(topicArn);
  if (!counts) {
    return remark(
      name,
      "The topic's subscriptions could not be counted.",
      "allow sns:GetTopicAttributes in the topic's policy",
    );
  }
  const { confirmed, pending } = counts;
  if (pending > 0) {
    return failed(name, `Not confirmed yet, and so sent nothing: ${plural(pending, 'subscription')}.`, CONFIRM);
  }
  if (confirmed === 0) {
    return failed(name, 'Nobody is subscribed. SNS can take some minutes to count a new subscription.', howToSubscribe);
  }
  return passed(name, `${plural(confirmed, 'confirmed subscription')}.`);
}

async function checkDeadLetters(slackRoutes: DeployedSettings['slack']): Promise<DoctorCheck[]> {
  // The scans' queue comes first, and then those of as many Slack routes as fit the environment.
  const names = environment('DEAD_LETTER_QUEUE_NAMES').split(',');
  const checks: DoctorCheck[] = [];
  for (const [index, queueName] of names.entries()) {
    const label = index === 0 ? 'scans' : `Slack route ${slackRoutes[index - 1]?.name ?? index - 1}`;
    const entry = index === 0 ? 'scan-dead-letters' : 'slack-dead-letters';
    const url = environment('QUEUE_URL').replace(/[^/]*$/, queueName);
    try {
      const count = await countMessages(url);
      const detail = `The dead-letter queue of ${label} holds ${plural(count, 'message')}.`;
      if (count > 0) checks.push(failed('dead letters', detail, `follow docs/runbook.md#${entry}`));
    } catch (error) {
      const detail = `The dead-letter queue of ${label} could not be read: ${safeMessage(error)}.`;
      checks.push(failed('dead letters', detail, 'check that the queue exists, and that no policy denies the action'));
    }
  }
  if (checks.length === 0) checks.push(passed('dead letters', `None in ${plural(names.length, 'queue')}.`));

  const unread = slackRoutes.length + 1 - names.length;
  if (unread > 0) {
    checks.push(
      remark(
        'dead letters',
        `The queues of the last ${plural(unread, 'Slack route')} were not read. Their alarms watch them.`,
      ),
    );
  }
  return checks;
}

export async function checkDelivery({ slack }: DeployedSettings): Promise<DoctorCheck[]> {
  const checks = [
    await checkTopic('alert subscribers', environment('ALERT_TOPIC_ARN'), 'set "emails" or "slack", and deploy'),
    await checkTopic(
      'alarm subscribers',
      environment('ALARM_TOPIC_ARN'),
      'set "emails" and deploy, or subscribe to the alarm topic',
    ),
    ...(await checkDeadLetters(slack)),
  ];
  if (slack.length === 0) return checks;
  const detail = 'The webhooks were not tried, since only the Slack functions may read them.';
  return [...checks, remark('slack', detail, "run the stack's output TestAlertCommand, and look in each channel")];
}
