import { CfnOutput, Duration, RemovalPolicy, Stack, type StackProps } from 'aws-cdk-lib';
import { Key } from 'aws-cdk-lib/aws-kms';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import { byChannel } from '../core/settings/channels';
import { parseSettings, type Settings } from '../core/settings/settings';
import { DriftWatch } from './drift-watch';
import type { DriftWatchProps } from './props';

export interface DriftWatchStackProps extends StackProps {
  /**
   * The contents of a settings file.
   * @default - watch the stack's own account and region
   */
  readonly settings?: Settings;
}

function toProps(scope: Construct, settings: Settings): DriftWatchProps {
  const { $schema, intervalMinutes, topicArn, kmsKeyArn, logRetentionDays, removalPolicy, ...rest } = settings;
  return {
    ...rest,
    interval: intervalMinutes === undefined ? undefined : Duration.minutes(intervalMinutes),
    ...byChannel((channel) =>
      settings[channel]?.map(({ secretArn, ...route }, index) => ({
        ...route,
        // A whole ARN cannot be told from a partial one, and the watch takes either as a partial one.
        secret: Secret.fromSecretPartialArn(scope, `${channel}Secret${index}`, secretArn),
      })),
    ),
    topic: topicArn === undefined ? undefined : Topic.fromTopicArn(scope, 'ExistingTopic', topicArn),
    encryptionKey: kmsKeyArn === undefined ? undefined : Key.fromKeyArn(scope, 'Key', kmsKeyArn),
    logRetention: Object.values(RetentionDays).find((days): days is RetentionDays => Number(days) === logRetentionDays),
    removalPolicy: removalPolicy === 'destroy' ? RemovalPolicy.DESTROY : undefined,
  };
}

/** A stack that holds one watch, set up from a settings file. */
export class DriftWatchStack extends Stack {
  readonly watch: DriftWatch;

  constructor(scope: Construct, id: string, { settings = {}, ...props }: DriftWatchStackProps = {}) {
    super(scope, id, { description: 'ecs-drift-watch: watches ECS task definitions and their launchers', ...props });
    this.watch = new DriftWatch(this, 'Watch', toProps(this, parseSettings(settings)));
    const { alertTopic, alarmTopic, onDemandFunction, eventQueueArnPrefix } = this.watch;
    const invokeCommand = (action: string): string =>
      `aws lambda invoke --region ${this.region} --function-name ${onDemandFunction.functionName} --cli-binary-format raw-in-base64-out --payload '{"action":"${action}"}' /dev/stdout`;
    const outputs = {
      AlertTopicArn: alertTopic.topicArn,
      AlarmTopicArn: alarmTopic.topicArn,
      OnDemandFunctionName: onDemandFunction.functionName,
      StatusCommand: invokeCommand('status'),
      TestAlertCommand: invokeCommand('test-alert'),
    };
    for (const [name, value] of Object.entries(outputs)) new CfnOutput(this, name, { value });
    if (eventQueueArnPrefix) new CfnOutput(this, 'EventQueueArnPrefix', { value: eventQueueArnPrefix });
  }
}
