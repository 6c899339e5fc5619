// Reads what the states name in one account and region, each thing once and by its own address.
import { Failures } from '../../aws/client/failures';
import type { ScopeClient } from '../../aws/client/scope-client';
import { concurrently } from '../../aws/client/timing';
import { watchedKinds } from '../../aws/inventory/survey';
import { FamilyReader } from '../../aws/revisions/family-reader';
import { KINDS } from '../../core/kinds';
import type { Launcher } from '../../core/launcher/launcher';
import { describeFailure, ReadError, type ScanPart } from '../../core/reads/failure';
import type { Revision } from '../../core/revision/revision';
import type { Config } from '../../core/settings/config';
import { chunks, groupBy, remember } from '../../core/util/collections';
import type { AwsResource } from './declarations';

/** A read that failed. It says nothing of whether the resource exists. */
export class FailedRead {
  constructor(readonly reason: string) {}
}

export class LiveAccount {
  readonly failures = new Failures();
  readonly #launchers = new Map<string, readonly Launcher[] | FailedRead>();
  readonly #families = new Map<string, FamilyReader>();
  #signInFailure?: FailedRead;

  constructor(readonly aws: ScopeClient) {}

  async signIn(): Promise<void> {
    const result = await this.#attempt('account', () => this.aws.signIn());
    if (result instanceof FailedRead) this.#signInFailure = result;
  }

  async readLaunchers(resources: readonly AwsResource[], { settings }: Config): Promise<void> {
    const { aws } = this;
    const watched = watchedKinds(settings, aws.scope.region);
    const batches = [...groupBy(resources, ({ kind }) => kind)]
      .filter(([kind]) => watched.includes(kind))
      .flatMap(([kind, ofKind]) => {
        // In this order, the services of one cluster share their calls.
        const arns = ofKind.map(({ arn }) => arn).sort();
        return chunks(arns, KINDS[kind].source.batchSize).map((batch) => ({ kind, batch }));
      });

    const readBatch = async ({ kind, batch }: (typeof batches)[number]): Promise<void> => {
      const addresses = batch.map((address) => ({ address }));
      const found = await this.#attempt(kind, () => KINDS[kind].source.read(aws, addresses));
      for (const arn of batch) {
        if (found instanceof FailedRead) {
          this.#launchers.set(arn, found);
          continue;
        }
        const launchers = found.filter(({ address }) => address === arn).map(({ launcher }) => launcher);
        this.#launchers.set(arn, launchers);
      }
    };
    await concurrently(batches, readBatch, aws.concurrency);
  }

  /** Empty if the resource is gone, or starts no task. */
  launchersOf({ arn }: AwsResource): readonly Launcher[] | FailedRead {
    return this.#launchers.get(arn) ?? new FailedRead('the "skipLaunchers" setting excludes this kind of launcher');
  }

  /** A revision by its number, or else the newest ACTIVE one. Undefined if there is none. */
  revision(family: string, number: number | undefined): Promise<Revision | undefined | FailedRead> {
    const reader = remember(this.#families, family, () => new FamilyReader(this.aws, family));
    return this.#attempt('definitions', () => reader.describe(number));
  }

  async #attempt<T>(part: ScanPart, read: () => Promise<T>): Promise<T | FailedRead> {
    if (this.#signInFailure) return this.#signInFailure;
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof ReadError)) throw error;
      // A read that a scan may go without is needed here, since the state names the resource.
      this.failures.add(part, new ReadError(error.failure));
      const { problem, fix } = describeFailure({ ...error.failure, part });
      return new FailedRead(`${problem}; ${fix}`);
    }
  }
}
