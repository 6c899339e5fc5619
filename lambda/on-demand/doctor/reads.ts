// Tries the scan's reads in each scope, and words the outcome once for all the scopes that share it.
import { withClient } from '../../../aws/client/connect';
import { concurrently } from '../../../aws/client/timing';
import { type Probe, probeScope } from '../../../aws/inventory/probe';
import { type DoctorCheck, failed, passed, remark } from '../../../core/contract/answers';
import { describeFailure, type Failure } from '../../../core/reads/failure';
import type { Scope } from '../../../core/util/arn';
import { groupBy, unique } from '../../../core/util/collections';
import { plural } from '../../../core/util/words';
import { joinNotes, scopeList } from '../../../core/wording/subject';
import { accessOf, type Setup } from '../../runtime/setup';

const MAX_FIELDS_NAMED = 10;

interface ScopeProbe extends Scope, Probe {}

interface ScopeFailure {
  readonly scope: Scope;
  readonly failure: Failure;
}

/** In the order of the scopes. Those for which there was no time are left out. */
async function probeScopes(scopes: readonly Scope[], setup: Setup, deadline: number): Promise<ScopeProbe[]> {
  const access = accessOf(setup, deadline);
  const probes = new Map<Scope, ScopeProbe>();
  await concurrently(scopes, async (scope) => {
    if (access.clock.now() >= deadline) return;
    const probe = await withClient(scope, access, (aws) => probeScope(aws, setup.config));
    if (!probe.failures.all.some(({ cause }) => cause === 'time')) probes.set(scope, { ...scope, ...probe });
  });
  return scopes.flatMap((scope) => probes.get(scope) ?? []);
}

function failureCheck(failure: Failure, scopes: readonly Scope[], ownAccount: string): DoctorCheck {
  const { problem, fix } = describeFailure(failure);
  const detail = `${problem} in ${scopeList(scopes)}.`;

  const isInMember =
    failure.cause === 'denied' && failure.part !== 'account' && scopes.some(({ account }) => account !== ownAccount);
  const forMembers =
    '; in another account, deploy the template from drift-watch member-role again, and check the service control policies';
  return failed(failure.part === 'account' ? 'signing in' : 'reads', detail, isInMember ? fix + forMembers : fix);
}

function failureChecks(probes: readonly ScopeProbe[], ownAccount: string): DoctorCheck[] {
  const all = probes.flatMap((scope) => scope.failures.all.map((failure): ScopeFailure => ({ scope, failure })));
  const byProblem = groupBy(all, ({ failure }) => describeFailure(failure).problem);
  return [...byProblem.values()].map((alike) => {
    const scopes = unique(alike.map(({ scope }) => scope));
    return failureCheck(alike[0].failure, scopes, ownAccount);
  });
}

function fieldRemarks(probes: readonly ScopeProbe[]): DoctorCheck[] {
  const fields = unique(probes.flatMap(({ unlistedFields }) => unlistedFields));
  if (fields.length === 0) return [];
  const named = fields.slice(0, MAX_FIELDS_NAMED).join(', ');
  const detail = `ECS gives ${plural(fields.length, 'field')} that this release does not know: ${named}. Any difference in one counts as a change.`;
  return [remark('fields', detail, 'upgrade the watch, or report the names to the project')];
}

export async function checkReads(scopes: readonly Scope[], setup: Setup, deadline: number): Promise<DoctorCheck[]> {
  const probes = await probeScopes(scopes, setup, deadline);
  const checks = failureChecks(probes, setup.own.account);

  const sound = probes.filter(({ failures }) => failures.all.length === 0).length;
  if (sound > 0) {
    checks.unshift(passed('reads', `Every required read works in ${sound} of ${plural(scopes.length, 'scope')}.`));
  }
  const untried = scopes.length - probes.length;
  if (untried > 0) {
    const report = probes.length > 0 ? remark : failed;
    checks.push(
      report(
        'reads',
        `There was no time to try ${plural(untried, 'scope')}.`,
        'run doctor with --account for the ones that matter',
      ),
    );
  }

  const notes = joinNotes(probes.map((probe) => ({ ...probe, notes: probe.failures.allNotes(setup.config) })));
  return [...checks, ...notes.map((note) => remark('optional reads', note)), ...fieldRemarks(probes)];
}
