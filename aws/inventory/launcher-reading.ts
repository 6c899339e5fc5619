// The launchers that one scan has read. Only a resource that was read itself is covered: a listing may lag behind.
import { KINDS } from '../../core/kinds';
import type { ListedResource, ReadLauncher } from '../../core/kinds/shared/kind';
import { type Launcher, launcherId, type LauncherKind } from '../../core/launcher/launcher';
import { nameInArn } from '../../core/util/arn';
import { chunks } from '../../core/util/collections';
import { byText } from '../../core/util/json';
import type { ScanContext } from '../client/scope-client';
import { concurrently } from '../client/timing';

export interface ResourceReading {
  /** As it was listed before the read. */
  readonly version?: string;
  /** Empty if it is gone, or launches no task. */
  readonly launchers: readonly Launcher[];
}

export class LauncherReading {
  /** By address. */
  readonly resources = new Map<string, ResourceReading>();
  readonly #attempted = new Set<string>();

  /** `addressesById` gives the address of the resource behind each launcher id that is already in use. */
  constructor(
    private readonly context: ScanContext,
    private readonly addressesById = new Map<string, string>(),
  ) {}

  get all(): ReadLauncher[] {
    const all = [...this.resources].flatMap(([address, { launchers }]) =>
      launchers.map((launcher) => ({ address, launcher })),
    );
    return all.sort((a, b) => byText(launcherId(a.launcher), launcherId(b.launcher)));
  }

  wasAttempted(address: string): boolean {
    return this.#attempted.has(address);
  }

  /** Reads them in order, each at most once a scan. Gives those for which there was no time before `stopAt`. */
  async read(kind: LauncherKind, resources: readonly ListedResource[], stopAt: number): Promise<ListedResource[]> {
    const { aws } = this.context;
    const unread = resources.filter(({ address }) => !this.wasAttempted(address));
    const left: ListedResource[] = [];
    const readBatch = async (batch: ListedResource[]): Promise<void> => {
      if (aws.clock.now() >= stopAt) left.push(...batch);
      else await this.#readBatch(kind, batch);
    };
    await concurrently(chunks(unread, KINDS[kind].source.batchSize), readBatch, aws.concurrency);
    return left;
  }

  /** For a resource that cannot be read itself, and that a whole listing lacks. */
  markGone(address: string): void {
    this.resources.set(address, { launchers: [] });
  }

  async #readBatch(kind: LauncherKind, batch: readonly ListedResource[]): Promise<void> {
    const { aws, failures } = this.context;
    for (const { address } of batch) this.#attempted.add(address);
    const names = batch.map(({ address }) => nameInArn(address)).join(', ');
    const found = await failures.attempt(kind, () => KINDS[kind].source.read(aws, batch), names);
    if (!found) return;
    for (const { address, version } of batch) {
      const own = found.filter((read) => read.address === address);
      this.resources.set(address, { version, launchers: own.map((read) => this.#withStableId(read)) });
    }
  }

  /** Of old services that share an ARN, the first keeps it as its id for good. The others add their cluster. */
  #withStableId({ address, launcher }: ReadLauncher): Launcher {
    const { resource, cluster } = launcher;
    if (cluster === undefined || this.addressesById.has(launcherId(launcher))) return launcher;
    const firstAddress = this.addressesById.get(resource) ?? resource;
    if (firstAddress !== resource && firstAddress !== address) return launcher;
    this.addressesById.set(resource, address);
    return { ...launcher, cluster: undefined };
  }
}
