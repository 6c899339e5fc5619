// The definitions in the files, by family, and the one that a launcher names.
import { dirname } from 'node:path';
import type { LaunchInFamily } from '../../core/engine/snapshot';
import type { Launch, Launcher, NewerRevision } from '../../core/launcher/launcher';
import { factsOfRevision, revisionName } from '../../core/revision/revision';
import { diffRevisions } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { sameScope, type Scope } from '../../core/util/arn';
import { groupBy, remember } from '../../core/util/collections';
import { SHOWN_UNKNOWN } from '../../core/util/unknown';
import type { FileDefinition, FileLauncher } from '../../iac/model/contents';
import { inOrder } from './histories';

/** How far back a launcher's override is compared with the sizes of earlier revisions. */
const MAX_EARLIER_REVISIONS = 20;

/** `wanted` is where a launcher looks. A definition that names no scope is taken to be in the launcher's `own`. */
function mayBeIn(wanted: Scope | undefined, definition: FileDefinition, own: Scope | undefined): boolean {
  if (!wanted) return true;
  const scope = definition.scope ?? own;
  if (wanted.region === SHOWN_UNKNOWN) return scope?.account === wanted.account;
  return !scope || sameScope(scope, wanted);
}

/** It names a family of another account or region, which is not among the files. One of the same name may be. */
export function runsElsewhere({ launcher: { reference, scope: own }, target }: Launch): boolean {
  const wanted = reference?.scope;
  if (!wanted || target.state === 'found') return false;
  return own ? !sameScope(own, wanted) : wanted.region === SHOWN_UNKNOWN;
}

/** The definitions that a launcher could mean. Many launchers share one, so all that they ask of it is worked out once. */
class Candidates {
  /** Oldest first. */
  readonly all: readonly FileDefinition[];
  /** The newest one that is registered and active. */
  readonly newest?: FileDefinition;
  readonly #registered: readonly FileDefinition[];
  readonly #places: ReadonlyMap<number | undefined, number>;
  readonly #lastActive?: FileDefinition;
  readonly #lastActiveIn = new Map<string, FileDefinition>();

  constructor(definitions: readonly FileDefinition[]) {
    this.all = inOrder(definitions);
    this.#registered = this.all.filter(({ number }) => number !== undefined);
    this.#places = new Map(this.#registered.map(({ number }, place) => [number, place]));
    this.newest = this.#registered.findLast(({ active }) => active);
    for (const definition of this.all.filter(({ active }) => active)) {
      const { file = '' } = definition;
      this.#lastActiveIn.set(file, definition).set(dirname(file), definition);
      this.#lastActive = definition;
    }
  }

  /** The pinned revision, or else the newest active one. Of files that are alternatives, the nearest is preferred. */
  runBy({ reference, file = '' }: Launcher): FileDefinition | undefined {
    if (reference?.revision !== undefined) return this.#registered[this.#places.get(reference.revision) ?? -1];
    const inFolder = this.#lastActiveIn.get(dirname(file));
    const alternative = inFolder?.number === undefined ? inFolder : undefined;
    return this.#lastActiveIn.get(file) ?? alternative ?? this.#lastActive;
  }

  /** Two definitions that are not registered yet are alternatives: neither comes before the other. */
  before({ number }: FileDefinition): FileDefinition[] {
    const end = this.#places.get(number) ?? this.#registered.length;
    return this.#registered.slice(Math.max(0, end - MAX_EARLIER_REVISIONS), end);
  }
}

export class Catalogue {
  readonly #families: Map<string, FileDefinition[]>;
  /** Each family's files that declare a definition which is not registered yet. */
  readonly #declaringFiles = new Set<string>();
  readonly #candidates = new Map<string, Candidates>();
  readonly #newer = new Map<FileDefinition, Map<FileDefinition, NewerRevision | undefined>>();

  constructor(
    definitions: readonly FileDefinition[],
    private readonly config: Config,
  ) {
    this.#families = groupBy(definitions, ({ family }) => family);
    for (const { family, file = '', declared } of definitions) {
      if (declared) this.#declaringFiles.add(`${family} ${file}`);
    }
  }

  /** A definition that is not in the files is unresolvable, not missing. */
  launchOf({ launcher, definition: tied }: FileLauncher): LaunchInFamily {
    const family = this.#candidatesOf(launcher);
    const found = tied ?? family.runBy(launcher);
    if (!found) return { launcher, target: { state: 'unresolvable' }, aroundRollback: family.all };
    const { active, deregisteredAt } = found;
    const tiedLauncher = { ...launcher, reference: launcher.reference ?? { family: found.family } };
    return {
      launcher: tiedLauncher,
      earlier: this.#candidatesOf(tiedLauncher).before(found),
      aroundRollback: family.all,
      newest: family.newest?.number,
      target: {
        state: 'found',
        family: found.family,
        name: found.number === undefined ? `task definition ${found.family}` : revisionName(found),
        facts: factsOfRevision(found),
        active,
        deregisteredAt,
        newer: family.newest && this.#newerThan(found, family.newest),
      },
    };
  }

  #candidatesOf({ reference, scope: ownScope, file }: Launcher): Candidates {
    const { family = '', scope = ownScope } = reference ?? {};
    const declaringFile = this.#declaringFiles.has(`${family} ${file ?? ''}`) ? file : undefined;
    const key = JSON.stringify([family, scope, ownScope, declaringFile]);
    return remember(this.#candidates, key, () => {
      const inScope = (this.#families.get(family) ?? []).filter((one) => mayBeIn(scope, one, ownScope));
      // What another plan or template declares may be meant for another account.
      return new Candidates(
        inScope.filter((one) => !one.declared || one.file === declaringFile || one.number !== undefined),
      );
    });
  }

  #newerThan(pin: FileDefinition, newest: FileDefinition): NewerRevision | undefined {
    const { number, registeredAt } = newest;
    if (pin.number === undefined || number === undefined || number <= pin.number) return undefined;
    const byPin = remember(this.#newer, newest, () => new Map<FileDefinition, NewerRevision | undefined>());
    return remember(byPin, pin, () => {
      const { changes } = diffRevisions(pin, newest, this.config).diff;
      return changes.length > 0 ? { number, registeredAt, changes } : undefined;
    });
  }
}
