// Deploys the stack to moto with the real CDK, then does what moto does not: fires the schedule and feeds the functions.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { CreateQueueCommand, DeleteMessageCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { HOME } from '../stand-in/scope';
import { childEnvironment, ROOT } from '../support/environment';
import { invokeBundle } from '../support/lambda';
import { mustRun } from '../support/run';

const WATCHED = ['ECS', 'PIPES', 'EVENTBRIDGE', 'SCHEDULER', 'STS'];
const idIn = (reference) => reference.Ref ?? reference['Fn::GetAtt'][0];

export class Deployment {
  /** Everything that the functions printed or answered. */
  output = '';
  ahead = 0;
  /** Laid over the functions' environment. */
  environment = {};

  constructor(moto, cloud, scratch) {
    Object.assign(this, { moto, cloud, scratch, assembly: join(scratch.path, 'cdk.out') });
    this.sqs = new SQSClient({ endpoint: moto.url, useQueueUrlAsEndpoint: false });
    this.sns = new SNSClient({ endpoint: moto.url });
  }

  now() {
    return Date.now() + this.ahead;
  }

  async deploy(settings) {
    const { moto, scratch, assembly } = this;
    // moto finds a template in S3 only under the host name localhost.
    const env = {
      ...childEnvironment(moto.url),
      HOME: scratch.path,
      AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION: moto.url.replace('127.0.0.1', 'localhost'),
    };
    const cdk = (cwd, ...args) => mustRun(join(ROOT, 'node_modules/.bin/cdk'), [...args, '--no-notices'], { cwd, env });
    await cdk(scratch.path, 'bootstrap', `aws://${HOME.account}/${HOME.region}`);
    await cdk(
      ROOT,
      'deploy',
      '--require-approval=never',
      '--method=direct',
      `--output=${assembly}`,
      '-c',
      `config=${scratch.save('settings.json', settings)}`,
    );

    this.resources = JSON.parse(readFileSync(join(assembly, 'DriftWatch.template.json'), 'utf8')).Resources;
    const members = (await moto.request('cloudformation', '/?Action=ListStackResources&StackName=DriftWatch')).split(
      '<member>',
    );
    this.physical = Object.fromEntries(
      members.map((member) => ['Logical', 'Physical'].map((kind) => member.match(`<${kind}ResourceId>([^<]*)`)?.[1])),
    );

    // Left in place, the mappings would have moto run the functions itself, in Docker.
    const { EventSourceMappings } = JSON.parse(await moto.request('lambda', '/2015-03-31/event-source-mappings/'));
    for (const { UUID } of EventSourceMappings)
      await moto.request('lambda', `/2015-03-31/event-source-mappings/${UUID}`, 'DELETE');
    // moto skips a template's subscriptions.
    for (const { TopicArn, Endpoint, FilterPolicy, RawMessageDelivery } of this.#all('AWS::SNS::Subscription').filter(
      ({ Protocol }) => Protocol === 'sqs',
    )) {
      await this.#subscribe(this.physical[idIn(TopicArn)], this.physical[idIn(Endpoint)], {
        FilterPolicy: JSON.stringify(FilterPolicy),
        RawMessageDelivery: String(RawMessageDelivery),
      });
    }
    this.inbox = (await this.sqs.send(new CreateQueueCommand({ QueueName: 'inbox' }))).QueueUrl;
    await this.#subscribe(this.named('WatchAlertTopic'), this.inbox, { RawMessageDelivery: 'true' });
  }

  #all(type) {
    return Object.values(this.resources)
      .filter(({ Type }) => Type === type)
      .map(({ Properties }) => Properties);
  }

  #subscribe(TopicArn, queueUrl, Attributes) {
    const Endpoint = `arn:aws:sqs:${HOME.region}:${HOME.account}:${queueUrl.split('/').pop()}`;
    return this.sns.send(new SubscribeCommand({ TopicArn, Protocol: 'sqs', Endpoint, Attributes }));
  }

  #id(name) {
    return Object.keys(this.resources).find((id) => id.slice(0, -8) === name);
  }

  /** A resource's physical id, by its logical id without the hash. */
  named(name) {
    return this.physical[this.#id(name)];
  }

  async #invoke(id, event) {
    const { Code, Timeout } = this.resources[id].Properties;
    const { Environment } = JSON.parse(
      await this.moto.request('lambda', `/2015-03-31/functions/${this.physical[id]}/configuration`),
    );
    const endpoints = Object.fromEntries(WATCHED.map((service) => [`AWS_ENDPOINT_URL_${service}`, this.cloud.url]));
    const env = {
      ...Environment.Variables,
      ...childEnvironment(this.moto.url),
      ...endpoints,
      TEST_CLOCK_AHEAD: String(this.ahead),
      ...this.environment,
    };
    const invocation = await invokeBundle(
      join(this.assembly, `asset.${Code.S3Key.replace('.zip', '')}`),
      event,
      env,
      Timeout,
    );
    this.output += invocation.output;
    return invocation;
  }

  onDemand(payload) {
    return this.#invoke(this.#id('WatchOnDemandFunction'), payload);
  }

  /** Takes a queue's messages one by one. One for which `handle` gives false stays in flight. */
  async take(QueueUrl, handle = () => true) {
    const bodies = [];
    for (;;) {
      const { Messages: [message] = [] } = await this.sqs.send(new ReceiveMessageCommand({ QueueUrl }));
      if (!message) return bodies;
      bodies.push(message.Body);
      if (await handle(message))
        await this.sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: message.ReceiptHandle }));
    }
  }

  /** Feeds each queue to its function, and gives the alerts that reached the topic. */
  async drain() {
    for (const { EventSourceArn, FunctionName } of this.#all('AWS::Lambda::EventSourceMapping')) {
      await this.take(this.physical[idIn(EventSourceArn)], async ({ MessageId, ReceiptHandle, Body }) => {
        const { result } = await this.#invoke(idIn(FunctionName), {
          Records: [{ messageId: MessageId, receiptHandle: ReceiptHandle, body: Body }],
        });
        return result?.batchItemFailures.length === 0;
      });
    }
    return (await this.take(this.inbox)).map((body) => JSON.parse(body));
  }

  async tick(minutes = 5) {
    this.ahead += minutes * 60_000;
    const [{ Targets }] = this.#all('AWS::Events::Rule');
    const { output } = await this.#invoke(idIn(Targets[0].Arn), { id: `tick-${this.ahead}` });
    this.staleScopes = Number(/"StaleScopes":(\d+)/.exec(output)?.[1]);
    return this.drain();
  }
}
