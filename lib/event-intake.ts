import { CustomResource, Duration, Stack, Validations } from 'aws-cdk-lib';
import { CfnRule } from 'aws-cdk-lib/aws-events';
import { AnyPrincipal, PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { FORWARDER_ROLE_PATH } from '../core/events/forwarding';
import { eventRules } from '../core/events/rules';
import { EVENT_QUEUES, type EventQueueName, type EventRule } from '../core/kinds/shared/event-rule';
import { unique } from '../core/util/collections';
import { digest } from '../core/util/json';
import { type CommonProps, WatchFunction } from './watch-function';

/** The id of the stack's organisation. CloudFormation has no name for it, so a function asks for it during the deploy. */
function lookUpOrganizationId(scope: Construct, common: CommonProps): string {
  const lookup = new WatchFunction(scope, 'OrganizationLookup', {
    ...common,
    encryptionKey: undefined,
    handler: 'organization-id',
    description: "ecs-drift-watch: finds the organisation's id during a deploy",
    timeout: Duration.minutes(2),
    memorySize: 256,
    environment: {},
  });
  lookup.allow(['organizations:DescribeOrganization'], '*');
  lookup.acknowledge('AwsSolutions-IAM5', 'organizations:DescribeOrganization takes no resource.');
  const resource = new CustomResource(scope, 'Organization', {
    serviceToken: lookup.function.functionArn,
    properties: {
      // The prop `serviceTimeout` writes this as text, which the CDK's own validation warns of.
      ServiceTimeout: Duration.minutes(5).toSeconds(),
      // CloudFormation asks again only when a property changes, and the account may have moved to another organisation.
      Settings: digest(common.settings),
    },
  });
  return resource.getAttString('Id');
}

/** A queue's policy holds 8,192 bytes, and each account takes 15. */
const MAX_NAMED_ACCOUNTS = 300;

const BATCHING = {
  // With any window at all, Lambda may wait 20 seconds on a quiet queue.
  changes: { batchSize: 10 },
  // A crash loop costs few invocations.
  failures: { batchSize: 1000, maxBatchingWindow: Duration.seconds(5) },
} as const;

export interface EventIntakeProps extends CommonProps {
  readonly dispatch: WatchFunction;
  readonly visibilityTimeout: Duration;
}

/** The rules on the default bus, and the queues that carry their messages to the dispatch function. */
export class EventIntake extends Construct {
  readonly queues: Readonly<Record<EventQueueName, Queue>>;
  readonly rules: readonly CfnRule[];
  /** A queue's ARN is this, a hyphen, and its key in `queues`. */
  readonly queueArnPrefix: string;

  constructor(scope: Construct, id: string, props: EventIntakeProps) {
    super(scope, id);
    this.queues = {
      changes: this.#addQueue('Changes', 'changes', props),
      failures: this.#addQueue('Failures', 'failures', props),
    };
    this.#admitMembers(props);
    this.rules = EVENT_QUEUES.flatMap((name) => this.#addRulesFor(name));
    this.queueArnPrefix = Stack.of(this).formatArn({ service: 'sqs', resource: props.watchName });
  }

  #addQueue(id: string, name: EventQueueName, props: EventIntakeProps): Queue {
    const { watchName, dispatch, visibilityTimeout } = props;
    const queue = new Queue(this, id, {
      queueName: `${watchName}-${name}`,
      enforceSSL: true,
      // Under a customer key, its policy would have to admit EventBridge and every member.
      encryption: QueueEncryption.SQS_MANAGED,
      retentionPeriod: Duration.hours(1),
      visibilityTimeout,
    });
    Validations.of(queue).acknowledge({
      id: 'AwsSolutions-SQS3',
      reason:
        'A message only says what to read sooner. The scheduled scan finds the change without it, and a malformed one is counted and dropped.',
    });
    dispatch.allow(['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], queue.queueArn);
    dispatch.function.addEventSourceMapping(id, {
      eventSourceArn: queue.queueArn,
      reportBatchItemFailures: true,
      ...BATCHING[name],
    });
    return queue;
  }

  /**
   * The other watched accounts may forward their events. They are in a condition because a queue's policy may name only
   * 50 principals. The organisation is named by its id, because AWS Config and Security Hub take a policy with a variable
   * there for a public one.
   */
  #admitMembers(props: EventIntakeProps): void {
    const { accounts = [], organization } = props.settings;
    const members = unique(accounts).filter((account) => account !== Stack.of(this).account);
    const fitsPolicy = members.length <= MAX_NAMED_ACCOUNTS;
    if (members.length > 0 && fitsPolicy) this.#admit({ 'aws:PrincipalAccount': members });
    if (organization || !fitsPolicy) {
      this.#admit({ 'aws:PrincipalOrgID': lookUpOrganizationId(this, props) });
    }
  }

  #admit(senders: Readonly<Record<string, string | string[]>>): void {
    const stack = Stack.of(this);
    for (const queue of Object.values(this.queues)) {
      queue.addToResourcePolicy(
        new PolicyStatement({
          principals: [new AnyPrincipal()],
          actions: ['sqs:SendMessage'],
          resources: [queue.queueArn],
          conditions: {
            ArnLike: { 'aws:PrincipalArn': `arn:${stack.partition}:iam::*:role${FORWARDER_ROLE_PATH}*` },
            StringEquals: senders,
          },
        }),
      );
    }
  }

  #addRulesFor(queueName: EventQueueName): CfnRule[] {
    const queue = this.queues[queueName];
    const rules = eventRules()
      .filter((rule) => rule.queue === queueName)
      .map((rule) => this.#addRule(rule, queue));
    queue.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('events.amazonaws.com')],
        actions: ['sqs:SendMessage'],
        resources: [queue.queueArn],
        conditions: { ArnEquals: { 'aws:SourceArn': rules.map((rule) => rule.attrArn) } },
      }),
    );
    return rules;
  }

  /** The target has no dead-letter queue, which would get the whole event with its secrets. */
  #addRule({ name, description, pattern, paths, template }: EventRule, queue: Queue): CfnRule {
    const inputTransformer = { inputPathsMap: paths, inputTemplate: template };
    return new CfnRule(this, name, {
      description: `ecs-drift-watch: ${description}`,
      eventPattern: { account: [Stack.of(this).account], ...pattern },
      targets: [{ id: 'Queue', arn: queue.queueArn, inputTransformer }],
    });
  }
}
