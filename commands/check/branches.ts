// Judges a template's resources in each branch of their conditions.
import type { Observation } from '../../core/engine/observation';
import { worstFirst } from '../../core/findings/finding';
import type { Branch } from '../../iac/model/contents';

function onlyWhen({ when }: Branch, observation: Observation): Observation {
  const { finding } = observation;
  const evidence = [...finding.evidence, `This applies when ${when.join(' and ')}.`];
  return { ...observation, finding: { ...finding, evidence } };
}

/** The worst come last, since of findings with one key the last is reported. */
export function judgeBranches<T extends Branch>(
  branches: readonly T[],
  judge: (branch: T) => Observation[],
): Observation[] {
  const observations = branches.flatMap((branch) => judge(branch).map((one) => onlyWhen(branch, one)));
  return observations.sort((a, b) => worstFirst(a.finding, b.finding)).reverse();
}
