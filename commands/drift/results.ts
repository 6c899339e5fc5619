// What the comparison of one account and region has found so far.
import type { Drift, Place, Snapshot } from '../../core/engine/snapshot';
import type { About } from '../../core/findings/draft';
import type { Unjudged } from '../../core/findings/report';
import type { Comparison } from '../../core/revision/step';
import type { Scope } from '../../core/util/arn';

export class DriftResults {
  readonly drifts: NonNullable<Snapshot['drifts']>[number][] = [];
  readonly comparisons: Comparison[] = [];
  readonly unjudged: Unjudged[] = [];
  readonly notes: string[] = [];

  constructor(private readonly scope: Scope) {}

  addDrift(place: Place, drift: Drift, about: Pick<About, 'family' | 'by' | 'at' | 'affected'>): void {
    const { address, file } = place;
    this.drifts.push({ ...drift, place, about: { id: address, resource: address, file, scope: this.scope, ...about } });
  }

  leaveUnjudged({ address, file }: Place, reason: string): void {
    this.unjudged.push({ resource: address, file, reason });
  }
}
