import { Fn } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { MUTES_PARTITION } from '../core/contract/function-contract';
import { grantAccountListing } from './read-access';
import { WatchFunction, type WatchFunctionProps } from './watch-function';

/** Their names, of up to 80 characters each, must fit the 4 KB of the function's environment. */
const MAX_DEAD_LETTER_QUEUES = 31;

export interface OnDemandResources {
  readonly table: ITable;
  readonly scanQueue: IQueue;
  readonly alertTopic: ITopic;
  readonly alarmTopic: ITopic;
  /** The scans' first, and then the routes', in the order of `allRoutes`. */
  readonly deadLetters: readonly IQueue[];
}

/** The function that answers payloads. Of the watch's state, it may write nothing but mutes. */
export function createOnDemandFunction(
  scope: Construct,
  props: Omit<WatchFunctionProps, 'handler' | 'description' | 'environment'>,
  resources: OnDemandResources,
): WatchFunction {
  const { settings } = props;
  const { table, scanQueue, alertTopic, alarmTopic } = resources;
  const deadLetters = resources.deadLetters.slice(0, MAX_DEAD_LETTER_QUEUES);
  const onDemand = new WatchFunction(scope, 'OnDemand', {
    ...props,
    handler: 'on-demand',
    description: 'ecs-drift-watch: answers requests, such as status, doctor, changes and mute',
    environment: {
      TABLE_NAME: table.tableName,
      QUEUE_URL: scanQueue.queueUrl,
      ALERT_TOPIC_ARN: alertTopic.topicArn,
      ALARM_TOPIC_ARN: alarmTopic.topicArn,
      DEAD_LETTER_QUEUE_NAMES: Fn.join(
        ',',
        deadLetters.map(({ queueName }) => queueName),
      ),
    },
  });
  onDemand.allow(['dynamodb:GetItem', 'dynamodb:Query'], table.tableArn);
  onDemand.allow(['sqs:SendMessage'], scanQueue.queueArn);
  onDemand.allow(['sqs:GetQueueAttributes'], ...deadLetters.map(({ queueArn }) => queueArn));
  onDemand.allow(['sns:Publish', 'sns:GetTopicAttributes'], alertTopic.topicArn, alarmTopic.topicArn);
  if (settings.organization) grantAccountListing(onDemand, settings.organization);
  if (settings.allowMuting) onDemand.allowPutting(table, [MUTES_PARTITION]);
  return onDemand;
}
