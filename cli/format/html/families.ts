// A report's comparisons and findings, by family.
import { type Finding, rank } from '../../../core/findings/finding';
import type { Comparison } from '../../../core/revision/step';
import type { NamedScope } from '../../../core/util/arn';
import { groupBy } from '../../../core/util/collections';

export interface Family extends Partial<NamedScope> {
  readonly name: string;
  /** Of its element in the page. */
  readonly id: string;
  /** Newest first. */
  readonly steps: readonly Comparison[];
  readonly findings: readonly Finding[];
}

type InFamily = Pick<Finding, 'family' | 'account' | 'region'>;

const keyOf = ({ family, account, region }: InFamily): string => JSON.stringify([family, account, region]);

export const needsAttention = ({ severity, muted, preexisting }: Finding): boolean =>
  severity !== 'info' && !muted && !preexisting;

/** 2 with a critical finding, 1 with a warning, and otherwise 0. */
export const worstRank = ({ findings }: Family): number =>
  Math.max(0, ...findings.filter(needsAttention).map(({ severity }) => rank(severity)));

export class Families {
  readonly #byKey = new Map<string, Family>();

  constructor(comparisons: readonly Comparison[], findings: readonly Finding[]) {
    const findingsByKey = groupBy(findings, keyOf);
    for (const [key, oldestFirst] of groupBy(comparisons, keyOf)) {
      const { family: name, account, accountName, region } = oldestFirst[0];
      const id = `family-${this.#byKey.size + 1}`;
      const steps = oldestFirst.toReversed();
      this.#byKey.set(key, { name, account, accountName, region, id, steps, findings: findingsByKey.get(key) ?? [] });
    }
  }

  /** The worst first, and then by name. */
  get all(): Family[] {
    const byName = (a: Family, b: Family): number => a.name.localeCompare(b.name, 'en', { numeric: true });
    return [...this.#byKey.values()].sort((a, b) => worstRank(b) - worstRank(a) || byName(a, b));
  }

  of(finding: InFamily): Family | undefined {
    return this.#byKey.get(keyOf(finding));
  }
}
