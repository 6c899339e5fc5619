import { Annotations, Stack } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { CfnSubscription, type ITopic, type Subscription, Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { Construct } from 'constructs';
import { CHANNEL_SETTINGS } from '../core/settings/channels';
import type { DriftWatchProps } from './props';

/** Looks at synth, so that a subscription added after the construct was made counts. */
function warnIfNoSubscriber(scope: Construct, topic: ITopic, id: string, message: string): void {
  scope.node.addValidation({
    validate() {
      const hasSubscriber = scope.node.root.node
        .findAll()
        .some((node) => node instanceof CfnSubscription && node.topicArn === topic.topicArn);
      if (!hasSubscriber) Annotations.of(scope).addWarningV2(`ecs-drift-watch:${id}`, message);
      return [];
    },
  });
}

/** A subscription to a topic in another region must name that region, which the CDK's EmailSubscription never does. */
function subscribeEmail(topic: ITopic, email: string): Subscription {
  const isLocal = topic.env.region === Stack.of(topic).region;
  const region = isLocal ? undefined : topic.env.region;
  const config = new EmailSubscription(email).bind(topic);
  return topic.addSubscription({ bind: () => ({ ...config, region }) });
}

/** The topic for findings, and the one for the alarms, which must work when the rest of the watch does not. */
export function createTopics(
  scope: Construct,
  { topic, encryptionKey, emails = [] }: DriftWatchProps,
): { alertTopic: ITopic; alarmTopic: ITopic; emailSubscriptions: Subscription[] } {
  const options = { masterKey: encryptionKey, enforceSSL: true };
  const alertTopic = topic ?? new Topic(scope, 'AlertTopic', { ...options, displayName: 'ecs-drift-watch' });
  const alarmTopic = new Topic(scope, 'AlarmTopic', { ...options, displayName: 'ecs-drift-watch alarms' });

  // Enforcing TLS replaces the topic's default policy, which is what would have let the alarms publish.
  const principals = [new ServicePrincipal('cloudwatch.amazonaws.com')];
  const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } };
  alarmTopic.addToResourcePolicy(
    new PolicyStatement({ principals, actions: ['sns:Publish'], resources: [alarmTopic.topicArn], conditions }),
  );
  encryptionKey?.addToResourcePolicy(
    new PolicyStatement({ principals, actions: ['kms:Decrypt', 'kms:GenerateDataKey*'], resources: ['*'] }),
  );

  const emailSubscriptions: Subscription[] = [];
  for (const email of new Set(emails)) {
    emailSubscriptions.push(subscribeEmail(alertTopic, email), subscribeEmail(alarmTopic, email));
  }
  if (!topic) {
    warnIfNoSubscriber(
      scope,
      alertTopic,
      'noAlertSubscriber',
      `Nobody is subscribed to the alerts: set "emails" or ${CHANNEL_SETTINGS}, or subscribe to the alert topic.`,
    );
  }
  warnIfNoSubscriber(
    scope,
    alarmTopic,
    'noAlarmSubscriber',
    'Nobody is subscribed to the alarms, so the watch could stop unnoticed: set "emails", or subscribe to the alarm topic.',
  );
  return { alertTopic, alarmTopic, emailSubscriptions };
}
