// What the comparison of one account and region has found so far.
import { type Observation, observe, type Subject } from '../../core/engine/observation';
import type { Draft } from '../../core/engine/rule';
import type { Comparison, Unjudged } from '../../core/findings/report';
import { resourceDrifted } from '../../core/rules/resource-drifted';
import type { Scope } from '../../core/util/arn';
import type { Place } from './declared';

export class DriftResults {
  readonly observations: Observation[] = [];
  readonly comparisons: Comparison[] = [];
  readonly unjudged: Unjudged[] = [];
  readonly notes: string[] = [];

  constructor(private readonly scope: Scope) {}

  addDrift({ address, file }: Place, draft: Draft, about: Pick<Subject, 'family' | 'by' | 'at' | 'affected'>): void {
    const subject = { id: address, resource: address, file, scope: this.scope, ...about };
    this.observations.push(observe(resourceDrifted, subject, draft));
  }

  leaveUnjudged({ address, file }: Place, reason: string): void {
    this.unjudged.push({ resource: address, file, reason });
  }
}
