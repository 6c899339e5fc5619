// Runs the built handlers against the stand-in, which here also plays their table, topic and queue.
import { randomUUID } from 'node:crypto';
import { DISPATCH_TIMEOUT_SECONDS, GATHER_SECONDS } from '../core/contract/function-contract';
import type { Settings } from '../core/settings/settings';
import { asObjects, asText, type JsonObject } from '../core/util/json';
import { MINUTE } from '../core/util/time';
import { API } from '../test/stand-in/api';
import type { Call, Cloud } from '../test/stand-in/cloud';
import { FakeDynamoDb, type Units } from '../test/stand-in/dynamodb';
import { HOME } from '../test/stand-in/scope';
import { batchAnswer, sendAnswer } from '../test/stand-in/sqs';
import { xmlAnswer } from '../test/stand-in/xml';
import { childEnvironment } from '../test/support/environment';
import { type Invocation, invokeHandler } from '../test/support/lambda';

export interface Usage extends Invocation, Readonly<Units> {
  /** The whole process, its start included. */
  readonly seconds: number;
  /** Its calls to the watched services. CloudTrail records each as a management event. */
  readonly reads: number;
  /** The calls that it made, by name. */
  readonly actions: readonly string[];
}

/** A scan that was meant to find a change, and did not, measures nothing. */
export function requireAlert({ actions, output }: Usage): void {
  if (!actions.includes('Publish')) throw new Error(`The scan sent no alert: ${output}`);
}

export const registration = (arn: string): JsonObject => ({ rule: 'Definitions', call: 'RegisterTaskDefinition', arn });

/** Settings under which no read waits for its turn. */
export const UNPACED = { readsPerSecond: 100_000 };

const ONE_SUBSCRIBER = '<Attributes><entry><key>SubscriptionsConfirmed</key><value>1</value></entry></Attributes>';

export class Handlers {
  readonly table = new FakeDynamoDb();
  #ahead = 0;
  /** The bodies that the last dispatch sent to the scan queue. */
  requests: string[] = [];

  #settings: Settings = {};

  constructor(readonly cloud: Cloud) {
    cloud.others = (call) => this.#answer(call);
  }

  #answer({ service, action, input }: Call): JsonObject | string {
    if (action === 'Publish') return xmlAnswer(action, '<MessageId>1</MessageId>');
    if (action === 'GetTopicAttributes') return xmlAnswer(action, ONE_SUBSCRIBER);
    if (action === 'SendMessage') return sendAnswer(input);
    if (action === 'SendMessageBatch') {
      this.requests.push(...asObjects(input.Entries).flatMap(({ MessageBody }) => asText(MessageBody) ?? []));
      return batchAnswer(input);
    }
    return service === 'dynamodb' ? this.table.answer(action, input) : {};
  }

  async #invoke(handler: string, event: unknown, timeoutSeconds?: number): Promise<Usage> {
    const names = {
      TABLE_NAME: 'state',
      QUEUE_URL: `${this.cloud.url}/scans`,
      EVENT_QUEUE_URL: `${this.cloud.url}/changes`,
      WATCH_NAME: 'bench',
    };
    const env = {
      ...childEnvironment(this.cloud.url),
      ...names,
      ALERT_TOPIC_ARN: 'arn:aws:sns:us-east-1:111122223333:alerts',
      TEST_CLOCK_AHEAD: String(this.#ahead),
    };
    const firstCall = this.cloud.calls.length;
    const start = performance.now();
    const invocation = await invokeHandler(handler, this.#settings, event, env, timeoutSeconds);
    if (/"level":"ERROR"|"complete":false/.test(invocation.output)) {
      throw new Error(`${handler} failed: ${invocation.output}`);
    }
    const seconds = (performance.now() - start) / 1000;
    const actions = this.cloud.calls.slice(firstCall).map(({ action }) => action);
    const reads = actions.filter((action) => action in API).length;
    return { ...invocation, ...this.table.takeUnits(), seconds, reads, actions };
  }

  /** The handlers' time, which each scheduled scan moves on. */
  now(): number {
    return Date.now() + this.#ahead;
  }

  skip(duration: number): void {
    this.#ahead += duration;
  }

  /** Gives dispatch what a rule passes on of one call, and runs the scan that it asks for. */
  async deliver(fields: JsonObject): Promise<{ dispatch: Usage; scan: Usage }> {
    this.#settings = {};
    this.requests = [];
    const body = JSON.stringify({ id: randomUUID(), ...HOME, time: new Date(this.now()).toISOString(), ...fields });
    const dispatch = await this.#invoke('dispatch', { Records: [{ body }] });
    this.#ahead += GATHER_SECONDS * 1000;
    const scan = await this.#invoke('scan', { Records: this.requests.map((body) => ({ body })) });
    // Whatever comes next is no part of the same burst.
    this.#ahead += 2 * MINUTE;
    return { dispatch, scan };
  }

  dispatch(settings: Settings = {}): Promise<Usage> {
    this.#settings = settings;
    this.requests = [];
    return this.#invoke('dispatch', {}, DISPATCH_TIMEOUT_SECONDS);
  }

  scan(settings: Settings = {}): Promise<Usage> {
    this.#settings = settings;
    this.#ahead += 5 * MINUTE;
    return this.#invoke('scan', {
      Records: [{ body: JSON.stringify({ schemaVersion: 1, ...HOME, requestedAt: Date.now() + this.#ahead }) }],
    });
  }
}
