// A service in the stand-in whose counts, deployments and events follow what a test does to it.
import type { JsonObject } from '../../core/util/json';
import { DAY } from '../../core/util/time';
import { definition, times } from './builders';
import { byService } from './stopped-tasks';
import { Timeline } from './timeline';

interface Deployment {
  readonly id: string;
  readonly revision: number;
  readonly createdAt: number;
  rolloutState: string;
  runningCount: number;
  failedTasks: number;
}

export class RunningService {
  wanted = 3;
  /** The primary one first. */
  deployments: Deployment[] = [];
  readonly #events: JsonObject[] = [];
  #count = 0;

  constructor(
    private readonly watch: Timeline,
    readonly name = 'web',
    private readonly settings: JsonObject = {},
    private readonly family = name,
  ) {}

  get #seconds(): number {
    return this.watch.clock.now() / 1000;
  }

  get #primary(): Deployment {
    const [primary] = this.deployments;
    if (!primary) throw new Error(`Deploy the service ${this.name} first.`);
    return primary;
  }

  /** Starts to deploy a revision, or a new one with this body. The old tasks go on serving. */
  roll(revision: JsonObject | number): this {
    const number =
      typeof revision === 'number' ? revision : this.watch.scope.register(this.family, revision, { keep: true });
    const counts = { rolloutState: 'IN_PROGRESS', runningCount: 0, failedTasks: 0 };
    const primary = { id: `ecs-svc/${++this.#count}`, revision: number, createdAt: this.#seconds, ...counts };
    this.deployments = [primary, ...this.deployments.filter(({ runningCount }) => runningCount > 0)];
    return this.#store();
  }

  /** The primary deployment takes over. */
  finish(): this {
    this.deployments.length = 1;
    this.setPrimary({ rolloutState: 'COMPLETED', runningCount: this.wanted, failedTasks: 0 });
    return this.say('has reached a steady state.');
  }

  deploy(revision: JsonObject | number): this {
    return this.roll(revision).finish();
  }

  run(runningCount: number, wanted = this.wanted): this {
    this.wanted = wanted;
    return this.setPrimary({ runningCount });
  }

  setPrimary(changes: Partial<Deployment>): this {
    Object.assign(this.#primary, changes);
    return this.#store();
  }

  say(message: string): this {
    this.#events.unshift({
      id: `event-${++this.#count}`,
      createdAt: this.#seconds,
      message: `(service ${this.name}) ${message}`,
    });
    return this.#store();
  }

  /** Tasks of the primary deployment, or of another revision, stop. */
  stop(count: number, ending: JsonObject, revision = this.#primary.revision): this {
    times(count, () => this.watch.scope.stopTask(this.family, revision, { ...ending, ...byService(this.name) }));
    return this;
  }

  #store(): this {
    const { scope } = this.watch;
    const deployments = this.deployments.map(({ revision, ...rest }, index) => ({
      ...rest,
      status: index === 0 ? 'PRIMARY' : 'ACTIVE',
      taskDefinition: scope.revisionArn(this.family, revision),
    }));
    const runningCount = deployments.reduce((total, one) => total + one.runningCount, 0);
    const counts = { desiredCount: this.wanted, runningCount, pendingCount: 0 };
    scope.putService(this.name, scope.revisionArn(this.family, this.#primary.revision), {
      ...counts,
      deployments,
      events: [...this.#events],
      ...this.settings,
    });
    return this;
  }
}

/** A watch of the service `web`, which has run its first revision for two days. */
export async function watchedService({ settings = {}, service = {}, body = definition() } = {}) {
  const watch = new Timeline(settings);
  const web = new RunningService(watch, 'web', service).deploy(body);
  watch.clock.advance(2 * DAY);
  await watch.tick();
  return { watch, web };
}
