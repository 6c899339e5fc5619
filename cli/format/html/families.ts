// A report's comparisons and findings by family, and the names by which the filter finds them.
import { type Finding, rank } from '../../../core/findings/finding';
import type { Comparison } from '../../../core/revision/step';
import { type NamedScope, nameInArn, parseReference } from '../../../core/util/arn';
import { groupBy } from '../../../core/util/collections';
import type { FilterKeys } from './markup';

export interface Family extends Partial<NamedScope> {
  readonly name: string;
  /** Of its element in the page. */
  readonly id: string;
  /** Newest first. */
  readonly steps: readonly Comparison[];
  /** Without its plain deploys. */
  readonly findings: readonly Finding[];
  /** Its own, and those of the launchers that its findings name. */
  readonly names: FilterKeys['names'];
}

type InFamily = Pick<Finding, 'family' | 'account' | 'region'>;

const keyOf = ({ family, account, region }: InFamily): string => JSON.stringify([family, account, region]);

export const needsAttention = ({ severity, muted, preexisting }: Finding): boolean =>
  severity !== 'info' && !muted && !preexisting;

/** They are most of a scan's findings, and are shown in the timelines only. */
export function isPlainDeploy({ rule, severity, changes = [] }: Finding): boolean {
  return (
    rule === 'revision-changed' && severity === 'info' && changes.length > 0 && changes.every(({ stamp }) => stamp)
  );
}

/** The parts of an address that say only what kind of thing it is. */
const KIND_WORD = /^(module|aws_\w+|\d+|)$/;

/** `pay_api` and `pay-api` for `aws_ecs_service.pay_api`, since an address often has only an underscore for a dash. */
export function namesInAddress(address: string): string[] {
  if (address.startsWith('arn:')) return [parseReference(address)?.family ?? nameInArn(address)];
  const parts = address.split(/[./\\:#[\]"]+/).filter((part) => !KIND_WORD.test(part));
  return [address, ...parts, ...parts.map((part) => part.replaceAll('_', '-'))];
}

/** Its families and its launchers. A secret or an image may be named after one team and needed by another. */
export function namesOf({ family, families = [], subject, affected = [] }: Finding): (string | undefined)[] {
  let own = subject.type === 'reference' ? [] : [subject.name];
  if (subject.type === 'resource' && family === undefined) own = namesInAddress(subject.name);
  return [family, ...families, ...own, ...affected.map(({ name }) => name)];
}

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
      const all = findingsByKey.get(key) ?? [];
      const own = all.filter((finding) => !isPlainDeploy(finding));
      const names = [name, ...all.flatMap(namesOf)];
      this.#byKey.set(key, { name, account, accountName, region, id, steps, findings: own, names });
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
