import { Stack } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { type ITopic, type Subscription, Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { Construct } from 'constructs';
import type { DriftWatchProps } from './props';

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
  // AWS's own key would shut out CloudWatch, and whichever other account or service has been granted a topic.
  const alertTopic =
    topic ??
    new Topic(scope, 'AlertTopic', { displayName: 'ecs-drift-watch', enforceSSL: true, masterKey: encryptionKey });
  const alarmTopic = new Topic(scope, 'AlarmTopic', {
    displayName: 'ecs-drift-watch alarms',
    enforceSSL: true,

    masterKey: encryptionKey,
  });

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
  return { alertTopic, alarmTopic, emailSubscriptions };
}
