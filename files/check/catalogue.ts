// The definitions in the files, by family: their histories, and the one that a launcher names.
import { sameScope, type Scope, scopeName } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { factsOf } from '../../core/definition/facts';
import type { Launcher, NewerRevision } from '../../core/launcher/launcher';
import type { LaunchInFamily } from '../../core/rules/run/launcher-change';
import type { Policy } from '../../core/settings/policy';
import { revisionName } from '../../core/revision/revision';
import { analyseRevisions } from '../../core/revision/step';
import type { FileDefinition, FileLauncher } from '../parse/contents';

const mayShareScope = (a: Scope | undefined, b: Scope | undefined): boolean => !a || !b || sameScope(a, b);

/** Registered revisions by number, each once; then those not registered yet, in the order given. */
function inOrder(definitions: readonly FileDefinition[]): FileDefinition[] {
  // Of two copies of a revision, the deregistered one is the later.
  const activeFirst = definitions.toSorted((a, b) => Number(b.active) - Number(a.active));
  const byNumber = new Map<number, FileDefinition>();
  for (const definition of activeFirst) {
    if (definition.number !== undefined) byNumber.set(definition.number, definition);
  }
  const registered = [...byNumber].sort(([a], [b]) => a - b).map(([, definition]) => definition);
  const unregistered = definitions.filter(({ number }) => number === undefined);
  return [...registered, ...unregistered];
}

/** A definition that names no account joins its family's, if there is just one. */
function splitByScope(family: FileDefinition[]): FileDefinition[][] {
  const byScope = groupBy(family, ({ scope }) => scope && scopeName(scope));
  if (byScope.size === 2 && byScope.has(undefined)) return [family];
  return [...byScope.values()];
}

/** Each family's saved definitions, oldest first. */
export function histories(definitions: readonly FileDefinition[]): FileDefinition[][] {
  const saved = definitions.filter(({ declared }) => !declared);
  const byFamily = groupBy(saved, ({ family }) => family);
  return [...byFamily.values()].flatMap(splitByScope).map(inOrder);
}

/** The pinned revision, or else the newest active one. One in the launcher's own file is preferred. */
function definitionRunBy({ reference, file }: Launcher, family: readonly FileDefinition[]): FileDefinition | undefined {
  if (reference?.revision !== undefined) return family.find(({ number }) => number === reference.revision);
  const active = family.filter((definition) => definition.active);
  return active.findLast((definition) => definition.file === file) ?? active.at(-1);
}

function newerThan(pin: FileDefinition, newest: FileDefinition | undefined, policy: Policy): NewerRevision | undefined {
  if (pin.number === undefined || newest?.number === undefined || newest.number <= pin.number) return undefined;
  const { changes } = analyseRevisions(pin, newest, policy).diff;
  return changes.length > 0 ? { number: newest.number, registeredAt: newest.registeredAt, changes } : undefined;
}

/** Two definitions that are not registered yet are alternatives: neither comes before the other. */
function revisionsBefore({ number = Infinity }: FileDefinition, family: readonly FileDefinition[]): FileDefinition[] {
  return family.filter((other) => other.number !== undefined && other.number < number);
}

export class Catalogue {
  readonly #families: Map<string, FileDefinition[]>;

  constructor(
    definitions: readonly FileDefinition[],
    private readonly policy: Policy,
  ) {
    this.#families = groupBy(definitions, ({ family }) => family);
  }

  /** The definitions that a launcher could mean, oldest first. */
  private familyOf({ reference, scope, file }: Launcher): FileDefinition[] {
    const family = this.#families.get(reference?.family ?? '') ?? [];
    const inScope = family.filter((one) => mayShareScope(one.scope, reference?.scope ?? scope));
    // What another plan or template declares may be meant for another account.
    return inOrder(inScope.filter((one) => !one.declared || one.file === file || one.number !== undefined));
  }

  /** A definition that is not in the files is unresolvable, not missing. */
  launchOf({ launcher, definition: tied }: FileLauncher): LaunchInFamily {
    const family = this.familyOf(launcher);
    const newest = family.findLast(({ active, number }) => active && number !== undefined);
    const found = tied ?? definitionRunBy(launcher, family);
    if (!found) return { launcher, target: { state: 'unresolvable' }, aroundRollback: family };
    const { active, deregisteredAt, body, terraform } = found;
    const tiedLauncher = { ...launcher, reference: launcher.reference ?? { family: found.family } };
    return {
      launcher: tiedLauncher,
      earlier: revisionsBefore(found, this.familyOf(tiedLauncher)),
      aroundRollback: family,
      newest: newest?.number,
      target: {
        state: 'found',
        name: found.number === undefined ? `task definition ${found.family}` : revisionName(found),
        facts: factsOf(body, { terraform }),
        active,
        deregisteredAt,
        newer: newerThan(found, newest, this.policy),
      },
    };
  }
}
