// Runs the built handlers against the stand-in, which here also plays their table, topic, queue and settings.
import { join } from 'node:path';
import { sum } from '../core/util/collections';
import { asObject, asText, byteSize, type JsonObject } from '../core/util/json';
import type { Settings } from '../core/settings/settings';
import { MINUTE } from '../core/util/time';
import { type Call, type Cloud, xmlAnswer } from '../test/stand-in/cloud';
import { HOME } from '../test/stand-in/scope';
import { batchAnswer } from '../test/stand-in/sqs';
import { childEnvironment, ROOT } from '../test/support/environment';
import { type Invocation, invokeBundle } from '../test/support/lambda';

export interface Usage extends Invocation {
  /** The whole process, its start included. */
  readonly seconds: number;
  readonly readUnits: number;
  readonly writeUnits: number;
}

const textOf = (attribute: unknown): string => asText(asObject(attribute).S) ?? '';
const ITEMS_A_PAGE = 1_000;

export class Handlers {
  readonly items = new Map<string, JsonObject>();
  #units = { readUnits: 0, writeUnits: 0 };
  #ahead = 0;

  #settings: Settings = {};

  constructor(readonly cloud: Cloud) {
    cloud.others = (call) => this.#answer(call);
  }

  #read(items: readonly JsonObject[]): void {
    this.#units.readUnits += Math.max(1, Math.ceil(sum(items.map(byteSize)) / 4096));
  }

  #answer({ action, input }: Call): JsonObject | string {
    const key = (holder: unknown): string => `${textOf(asObject(holder).pk)} ${textOf(asObject(holder).sk)}`;
    if (action === 'GetObject') return JSON.stringify({ schemaVersion: 1, slack: [], ...this.#settings });
    if (action === 'Publish') return xmlAnswer(action, '<MessageId>1</MessageId>');
    if (action === 'SendMessageBatch') return batchAnswer(input);
    if (action === 'PutItem') {
      this.items.set(key(input.Item), asObject(input.Item));
      this.#units.writeUnits += Math.ceil(byteSize(input.Item) / 1024);
    }
    if (action === 'GetItem') {
      const Item = this.items.get(key(input.Key));
      this.#read(Item ? [Item] : []);
      return { Item, ConsumedCapacity: { TableName: 'state' } };
    }
    if (action !== 'Query') return {};
    const all = [...this.items.values()].filter(
      ({ pk }) => textOf(pk) === textOf(asObject(input.ExpressionAttributeValues)[':partition']),
    );
    const start = Number(textOf(asObject(input.ExclusiveStartKey).sk));
    const Items = all.slice(start, start + ITEMS_A_PAGE);
    this.#read(Items);
    return {
      Items,
      LastEvaluatedKey: start + ITEMS_A_PAGE < all.length ? { sk: { S: String(start + ITEMS_A_PAGE) } } : undefined,
    };
  }

  async #invoke(handler: string, event: unknown): Promise<Usage> {
    const names = {
      SETTINGS_BUCKET: 'assets',
      SETTINGS_KEY: 'settings',
      TABLE_NAME: 'state',
      QUEUE_URL: `${this.cloud.url}/scans`,
      WATCH_NAME: 'bench',
    };
    const env = {
      ...childEnvironment(this.cloud.url),
      ...names,
      ALERT_TOPIC_ARN: 'arn:aws:sns:us-east-1:111122223333:alerts',
      TEST_CLOCK_AHEAD: String(this.#ahead),
    };
    this.#units = { readUnits: 0, writeUnits: 0 };
    const start = performance.now();
    const invocation = await invokeBundle(join(ROOT, 'dist/lambda', handler), event, env);
    if (/"level":"ERROR"|"complete":false/.test(invocation.output))
      throw new Error(`${handler} failed: ${invocation.output}`);
    return { ...invocation, ...this.#units, seconds: (performance.now() - start) / 1000 };
  }

  dispatch(): Promise<Usage> {
    return this.#invoke('dispatch', {});
  }

  scan(settings: Settings = {}): Promise<Usage> {
    this.#settings = settings;
    this.#ahead += 5 * MINUTE;
    return this.#invoke('scan', {
      Records: [{ body: JSON.stringify({ schemaVersion: 1, ...HOME, requestedAt: Date.now() + this.#ahead }) }],
    });
  }
}
