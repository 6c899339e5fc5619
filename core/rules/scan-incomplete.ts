import { type Observation, observe } from '../engine/observation';
import type { Draft, Rule } from '../engine/rule';
import type { LauncherKind } from '../launcher/launcher';
import { TAGS_ACTION } from '../reads/actions';
import { type Scope, scopeName } from '../util/arn';
import { groupBy, unique } from '../util/collections';

export const scanIncomplete: Rule<'scan-incomplete'> = {
  id: 'scan-incomplete',
  kind: 'condition',
  severity: 'warning',
  meaning:
    'A part of a scope could not be read: a call was denied or kept failing, or scans have been running out of time for 30 minutes. A denied call alerts at once. Any other failure alerts if the next scan fails in that part too, or if three scans in a row fail anywhere. Stopped tasks and tags only add to a scan: if they are denied, this is raised, but the scope is still complete. While this finding is muted, the stale-scopes alarm treats that part as read.',
  why: 'Whatever could not be read is not being watched. Its open conditions stay open, and until this resolves, having no findings does not mean that all is well.',
  howToFix:
    "Allow the IAM action that the finding names, in the role's policy and in any permissions boundary or service control policy.",
};

/** A part of a scan that can fail while the others go on. */
export type ScanPart = LauncherKind | 'definitions' | 'tasks' | 'account' | 'organization';

export interface Failure {
  readonly part: ScanPart;
  /** The IAM action, such as `pipes:ListPipes`. */
  readonly action: string;
  readonly cause: 'denied' | 'credentials' | 'throttled' | 'unreachable' | 'failed' | 'time' | 'unsent';
  /** AWS's name for the error. Never its message, which may quote data. */
  readonly code: string;
  /** A few of the resources concerned, where the read named any. */
  readonly names?: readonly string[];
}

const PARTS: Readonly<Record<ScanPart, string>> = {
  account: 'anything',
  organization: "the organisation's accounts",
  definitions: 'all task definitions',
  tasks: 'the tasks that stopped',
  pipe: 'all Pipes',
  rule: 'all EventBridge rules',
  schedule: 'all schedules',
  service: 'all ECS services',
  'state-machine': 'all state machines',
};

interface Description {
  readonly problem: string;
  readonly fix: string;
}

/** The code of a listing without any active account. AWS has none for that. */
export const NO_ACCOUNTS = 'NoActiveAccounts';

function describeListingFailure({ action, cause, code }: Failure): Description {
  const problem = cause === 'denied' ? `${action} was denied` : `${action} failed with ${code}`;
  if (action === 'sts:AssumeRole' && cause === 'denied') {
    return {
      problem,
      fix: 'check that the role in "organization.roleArn" exists, and trusts the role or user that lists the accounts',
    };
  }
  if (cause === 'denied' || code === 'AWSOrganizationsNotInUseException') {
    const fix = `only the management account and delegated administrators may list accounts: allow ${action} there, and from any other account set "organization.roleArn"`;
    return { problem, fix };
  }
  const checkUnits = 'check the ids in "organization.units"';
  if (code === NO_ACCOUNTS) return { problem: 'AWS listed no active account', fix: checkUnits };
  if (code === 'ParentNotFoundException') return { problem: 'a unit does not exist', fix: checkUnits };
  if (cause === 'time') return { problem: 'listing took too long', fix: 'name fewer units, or none' };
  return { problem, fix: 'try again; if it lasts, check the network and the AWS Health Dashboard' };
}

export function describeFailure(failure: Failure): Description {
  const { part, action, cause, code } = failure;
  if (part === 'organization') return describeListingFailure(failure);
  if (cause === 'denied' && action.startsWith('kms:')) {
    return {
      problem: `${action} was denied`,
      fix: `add the key to "launcherKeyArns", or allow ${action} for the role or user that scans`,
    };
  }
  switch (cause) {
    case 'denied':
      return {
        problem: `${action} was denied`,
        fix:
          part === 'account'
            ? 'create the member role in that account (drift-watch member-role prints it), trusting this one'
            : `allow ${action} for the role or user that scans`,
      };
    case 'credentials':
      return {
        problem: `AWS refused the credentials (${code})`,
        fix: 'sign in again, and check that the region is enabled for the account',
      };
    case 'throttled':
      return {
        problem: `${action} was still throttled after its retries`,
        fix: 'lower readsPerSecond (--rate), or ask AWS to raise the quota',
      };
    case 'unreachable': {
      const skip =
        part === 'account' || part === 'definitions' || part === 'tasks'
          ? ''
          : `; if this region does not offer the service, add to "skipLaunchers": {"kind":"${part}"} with its "regions"`;
      return {
        problem: `${action} got no answer (${code})`,
        fix: `check the network, the region and AWS_ENDPOINT_URL${skip}`,
      };
    }
    case 'time':
      return { problem: 'the scan ran out of time', fix: 'raise readsPerSecond, or narrow the families' };
    case 'unsent':
      return {
        problem: 'so many alerts could not be sent that newer revisions had to wait',
        fix: "read the scan function's log for the reason that SNS gave",
      };
    case 'failed':
      return {
        problem: `${action} failed with ${code}`,
        fix: 'scan again; if it lasts, look at the AWS Health Dashboard',
      };
  }
}

/** The `part` of the finding about the optional reads. */
export const OPTIONAL_PART = 'optional';

/** The `part` of a failure's finding. Being behind is a matter of its own. */
export const findingPartOf = ({ part, cause }: Failure): string => (cause === 'time' ? `${part}/time` : part);

function problemWithNames(failure: Failure): string {
  const { problem } = describeFailure(failure);
  const { names = [] } = failure;
  return names.length > 0 ? `${problem} for ${names.join(', ')}` : problem;
}

const observeInScope = (scope: Scope, draft: Draft): Observation =>
  observe(scanIncomplete, { scope, resource: scopeName(scope) }, draft);

/** The finding about one part, whichever of its actions failed. */
export function observeFailedPart(scope: Scope, failures: readonly [Failure, ...Failure[]]): Observation {
  const [first] = failures;
  const descriptions = failures.map(describeFailure);
  const isListing = first.part === 'organization';
  const where = isListing ? '' : ` in ${scopeName(scope)}`;
  const effect = isListing
    ? 'The accounts that were last listed stay watched, but new ones are not found.'
    : 'What was not read was not checked, so findings may be missing.';
  const named = failures.filter(({ names = [] }) => names.length > 0);

  return observeInScope(scope, {
    part: findingPartOf(first),
    title: `Could not read ${PARTS[first.part]}${where}: ${unique(descriptions.map(({ problem }) => problem)).join(', and ')}`,
    evidence: [effect, ...named.map((failure) => `${problemWithNames(failure)}.`)],
    fix: unique(descriptions.map(({ fix }) => fix)).join('\n'),
  });
}

export function observeFailures(scope: Scope, failures: readonly Failure[]): Observation[] {
  return [...groupBy(failures, findingPartOf).values()].map((ofPart) => observeFailedPart(scope, ofPart));
}

/** For the optional reads that were denied. */
export function deniedDraft(scope: Scope, actions: readonly string[]): Draft {
  const sorted = actions.toSorted();
  const things = unique(sorted.map((action) => (action === TAGS_ACTION ? 'tags' : 'stopped tasks')));
  const list = sorted.join(' and ');
  return {
    part: OPTIONAL_PART,
    title: `Could not read ${things.join(' or ')} in ${scopeName(scope)}: ${list} ${sorted.length > 1 ? 'were' : 'was'} denied`,
    evidence: things.map((thing) =>
      thing === 'tags' ? 'Findings may not reach their owners.' : 'Tasks that fail are not reported.',
    ),
    fix: `allow ${list} for the role or user that scans`,
  };
}

export const observeDenied = (scope: Scope, actions: readonly string[]): Observation =>
  observeInScope(scope, deniedDraft(scope, actions));
