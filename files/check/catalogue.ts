// The definitions in the files, by family: their histories, and the one that a launcher names.
import { sameScope, type Scope, scopeName } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { factsOf } from '../../core/definition/facts';
import type { Launch, NewerRevision } from '../../core/launcher/launcher';
import type { Policy } from '../../core/settings/policy';
import { revisionName } from '../../core/revision/revision';
import { analyseRevisions } from '../../core/revision/step';
import type { FileDefinition, FileLauncher } from '../parse/contents';

const mayShareScope = (a: Scope | undefined, b: Scope | undefined): boolean => !a || !b || sameScope(a, b);

/** Registered revisions by number, each once; then those not registered yet, in the order given. */
function inOrder(definitions: readonly FileDefinition[]): FileDefinition[] {
  // Of two copies of a revision, the deregistered one is the later.
  const activeFirst = definitions.toSorted((a, b) => Number(b.active) - Number(a.active));
  const numbered = new Map(
    activeFirst.flatMap((definition) => (definition.number === undefined ? [] : [[definition.number, definition]])),
  );
  return [
    ...[...numbered].sort(([a], [b]) => a - b).map(([, definition]) => definition),
    ...definitions.filter(({ number }) => number === undefined),
  ];
}

/** Each family's saved definitions, oldest first. One that names no account joins its family's, if there is just one. */
export function histories(definitions: readonly FileDefinition[]): FileDefinition[][] {
  const families = groupBy(
    definitions.filter(({ declared }) => !declared),
    ({ family }) => family,
  );
  return [...families.values()].flatMap((family) => {
    const scopes = groupBy(family, ({ scope }) => scope && scopeName(scope));
    return scopes.size === 2 && scopes.has(undefined) ? [inOrder(family)] : [...scopes.values()].map(inOrder);
  });
}

function newerThan(pin: FileDefinition, newest: FileDefinition | undefined, policy: Policy): NewerRevision | undefined {
  if (pin.number === undefined || newest?.number === undefined || newest.number <= pin.number) return undefined;
  const { changes } = analyseRevisions(pin, newest, policy).diff;
  return changes.length > 0 ? { number: newest.number, registeredAt: newest.registeredAt, changes } : undefined;
}

export class Catalogue {
  readonly #families: Map<string, FileDefinition[]>;

  constructor(
    definitions: readonly FileDefinition[],
    private readonly policy: Policy,
  ) {
    this.#families = groupBy(definitions, ({ family }) => family);
  }

  /** A definition that is not in the files is out of sight, not missing. */
  launchOf({ launcher, definition: tied }: FileLauncher): Launch {
    const { reference, scope, file } = launcher;
    const family = (this.#families.get(reference?.family ?? '') ?? []).filter((one) =>
      mayShareScope(one.scope, reference?.scope ?? scope),
    );
    // What another plan or template declares may be meant for another account.
    const known = inOrder(family.filter((one) => !one.declared || one.file === file || one.number !== undefined));
    const newest = known.findLast(({ active, number }) => active && number !== undefined);
    const followed = known.findLast((one) => one.active && one.file === file) ?? known.findLast(({ active }) => active);
    const found =
      tied ??
      (reference?.revision === undefined ? followed : known.find(({ number }) => number === reference.revision));
    if (!found) return { launcher, target: { state: 'unresolvable' } };
    const { active, deregisteredAt, body, terraform } = found;
    return {
      launcher: { ...launcher, reference: reference ?? { family: found.family } },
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
