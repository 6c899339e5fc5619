import { Duration, Names, RemovalPolicy } from 'aws-cdk-lib';
import type { Metric, MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import { AttributeType, BillingMode, type ITable, Table, TableEncryption } from 'aws-cdk-lib/aws-dynamodb';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import {
  ACCOUNTS_PARTITION,
  DISPATCH_TIMEOUT_SECONDS,
  type EnvironmentName,
  EXPIRY_ATTRIBUTE,
  GATHER_SECONDS,
  HINT_PARTITION_PREFIX,
  SCAN_RETRIES,
  SCAN_TIMEOUT_MINUTES,
} from '../core/contract/function-contract';
import { SCANNER_ROLE_PATH } from '../core/contract/member-role';
import { allRoutes } from '../core/settings/channels';
import { DEFAULTS } from '../core/settings/values';
import { watchMetric } from './dashboard';
import { deployedSettings } from './deployed-settings';
import { EventIntake } from './event-intake';
import { Monitoring } from './monitoring';
import { createOnDemandFunction } from './on-demand-function';
import type { DriftWatchProps, RouteProps } from './props';
import { grantAccountListing, grantReadAccess } from './read-access';
import { RouteDelivery } from './route';
import { checkSubscribersAtSynth } from './subscribers';
import { createTopics } from './topics';
import { type CommonProps, WatchFunction } from './watch-function';
import { WorkQueue } from './work-queue';

/** A message in flight blocks its scope, so a crashed scan must come back by the next tick. */
const SCAN_TIMEOUT = Duration.minutes(SCAN_TIMEOUT_MINUTES);
const SCAN_VISIBILITY = Duration.minutes(5);
const DISPATCH_TIMEOUT = Duration.seconds(DISPATCH_TIMEOUT_SECONDS);
/** Just over the timeout and the batching window: an event that comes back after the next tick is of no use. */
const EVENT_VISIBILITY = Duration.seconds(90);
/** Leaves most of an account's default 1,000 concurrent executions to its other functions. */
const MAX_CONCURRENT_SCANS = 200;

/** A FIFO queue cannot delay one message, so a scan that wants to look again later goes through a standard one. */
function allowReminders(scan: WatchFunction, queue: IQueue): void {
  scan.function.addEnvironment('EVENT_QUEUE_URL' satisfies EnvironmentName, queue.queueUrl);
  scan.allow(['sqs:SendMessage'], queue.queueArn);
}

/** Watches ECS task definitions and whatever launches them, and alerts through SNS and its routes. */
export class DriftWatch extends Construct {
  /** Findings: JSON for machines, text for email. */
  readonly alertTopic: ITopic;
  /** Alarms about the watch itself. */
  readonly alarmTopic: ITopic;
  /** Takes the actions scan, diff, history, changes, run, status, doctor, mute, unmute and test-alert. */
  readonly onDemandFunction: IFunction;
  /** What a member account's template needs to forward its events. Absent with `events: false`. */
  readonly eventQueueArnPrefix?: string;
  readonly #watchName: string;

  constructor(scope: Construct, id: string, props: DriftWatchProps = {}) {
    super(scope, id);
    const settings = deployedSettings(this, props);
    const { encryptionKey, logRetention = RetentionDays.ONE_MONTH, removalPolicy = RemovalPolicy.RETAIN } = props;
    const watchName = Names.uniqueResourceName(this, {
      maxLength: 64,
      separator: '-',
      allowedSpecialCharacters: '-',
    });
    const common: CommonProps = { watchName, settings, encryptionKey, logRetention, removalPolicy };
    const interval = Duration.minutes(settings.intervalMinutes ?? DEFAULTS.intervalMinutes);
    const { organization } = settings;
    const takesEvents = settings.events ?? DEFAULTS.events;

    const { alertTopic, alarmTopic, emailSubscriptions } = createTopics(this, props);
    const table = this.#createTable(common);
    const { queue, deadLetters } = new WorkQueue(this, 'Scans', {
      visibilityTimeout: SCAN_VISIBILITY,
      attempts: SCAN_RETRIES.receives,
      fifoName: `${watchName}-scans`,
      deliveryDelay: takesEvents ? Duration.seconds(GATHER_SECONDS) : undefined,
      encryptionKey,
    });

    const dispatch = new WatchFunction(this, 'Dispatch', {
      ...common,
      handler: 'dispatch',
      description: 'ecs-drift-watch: queues scans, on the schedule and on events, and counts the stale scopes',
      timeout: DISPATCH_TIMEOUT,
      // Lambda gives processor time in proportion, and an organisation may have thousands of scopes to queue.
      memorySize: organization ? 1024 : 256,
      // The role that lists the accounts can then trust the same path as the member roles.
      rolePath: organization?.roleArn === undefined ? undefined : SCANNER_ROLE_PATH,
      environment: { TABLE_NAME: table.tableName, QUEUE_URL: queue.queueUrl },
    });
    dispatch.allow(['dynamodb:Query'], table.tableArn);
    dispatch.allow(['sqs:SendMessage'], queue.queueArn);
    if (organization) {
      grantAccountListing(dispatch, organization);
      dispatch.allowPutting(table, [ACCOUNTS_PARTITION]);
    }

    const scannerProps = { ...common, timeout: SCAN_TIMEOUT, memorySize: 512, rolePath: SCANNER_ROLE_PATH };
    const scan = new WatchFunction(this, 'Scan', {
      ...scannerProps,
      handler: 'scan',
      description: 'ecs-drift-watch: scans one account and region, and sends its alerts',
      environment: { TABLE_NAME: table.tableName, ALERT_TOPIC_ARN: alertTopic.topicArn },
    });
    const scopeCount = (settings.accounts?.length ?? 1) * (settings.regions?.length ?? 1);
    // A limit stops Lambda from polling less when idle, so it is set only where it can be reached.
    const maxConcurrency = organization || scopeCount > MAX_CONCURRENT_SCANS ? MAX_CONCURRENT_SCANS : undefined;
    scan.consume(queue, deadLetters, maxConcurrency);
    scan.allow(['dynamodb:GetItem', 'dynamodb:Query', 'dynamodb:PutItem', 'dynamodb:DeleteItem'], table.tableArn);
    scan.allow(['sns:Publish', 'sns:GetTopicAttributes'], alertTopic.topicArn);
    grantReadAccess(scan, settings, props.launcherKeyArns);

    const routes = allRoutes<RouteProps>(props).map(
      (route) => new RouteDelivery(this, route, { ...common, topic: alertTopic, table, interval }),
    );
    checkSubscribersAtSynth(this, { settings, alertTopic, alarmTopic, isTopicShared: props.topic !== undefined });

    const onDemand = createOnDemandFunction(this, scannerProps, {
      table,
      scanQueue: queue,
      alertTopic,
      alarmTopic,
      deadLetters: [deadLetters, ...routes.map((route) => route.deadLetters)],
    });
    grantReadAccess(onDemand, settings, props.launcherKeyArns);
    if (settings.allowMuting) {
      scan.function.addEnvironment('MUTE_FUNCTION_ARN' satisfies EnvironmentName, onDemand.function.functionArn);
    }

    const schedule = new Rule(this, 'Schedule', {
      schedule: Schedule.rate(interval),
      targets: [new LambdaFunction(dispatch.function)],
    });
    // A rate schedule first fires when it is created, and SNS keeps nothing for a later subscriber.
    const subscriptions = [...emailSubscriptions, ...routes.map((route) => route.subscription)];
    schedule.node.addDependency(...subscriptions);

    let events: EventIntake | undefined;
    if (takesEvents) {
      events = new EventIntake(this, 'Events', { ...common, dispatch, visibilityTimeout: EVENT_VISIBILITY });
      for (const rule of events.rules) rule.node.addDependency(...subscriptions);
      // The function that takes messages from other accounts cannot touch the scopes' state.
      dispatch.allowPutting(table, [`${HINT_PARTITION_PREFIX}*`]);
      allowReminders(scan, events.queues.changes);
    }

    new Monitoring(this, 'Monitoring', {
      watchName,
      interval,
      alertTopic,
      alarmTopic,
      scan,
      scanDeadLetters: deadLetters,
      routes,
      events,
    });

    this.#watchName = watchName;
    this.alertTopic = alertTopic;
    this.alarmTopic = alarmTopic;
    this.onDemandFunction = onDemand.function;
    this.eventQueueArnPrefix = events?.queueArnPrefix;
  }

  /** Lets someone use the on-demand function. */
  grantInvoke(grantee: IGrantable): Grant {
    return Grant.addToPrincipal({
      grantee,
      actions: ['lambda:InvokeFunction'],
      resourceArns: [this.onDemandFunction.functionArn],
    });
  }

  /** Scopes with no recent complete scan, or with alerts that could not be sent. No data means that the watch has stopped. */
  metricStaleScopes(options?: MetricOptions): Metric {
    return watchMetric(this.#watchName, 'StaleScopes', options);
  }

  /** Findings handed to the alert topic. There is no data while there are none. */
  metricFindingsSent(options?: MetricOptions): Metric {
    return watchMetric(this.#watchName, 'FindingsSent', options);
  }

  /** Seconds from AWS's time of an event to its alert. There is no data while no event leads to one. */
  metricAlertDelay(options?: MetricOptions): Metric {
    return watchMetric(this.#watchName, 'AlertDelay', options);
  }

  #createTable({ encryptionKey, removalPolicy }: CommonProps): ITable {
    return new Table(this, 'State', {
      partitionKey: { name: 'pk', type: AttributeType.STRING },
      sortKey: { name: 'sk', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute: EXPIRY_ATTRIBUTE,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      encryption: encryptionKey ? TableEncryption.CUSTOMER_MANAGED : undefined,
      encryptionKey,
      removalPolicy,
    });
  }
}
