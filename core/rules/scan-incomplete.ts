import { needsOf } from '../engine/evaluate';
import type { Rule, RuleConfig } from '../engine/rule';
import { aboutScope, type Draft, tagged } from '../findings/draft';
import type { Values } from '../findings/signature';
import { KINDS } from '../kinds';
import type { LauncherKind } from '../launcher/launcher';
import { describeFailure, type Failure, isLauncherKind, type ScanPart } from '../reads/failure';
import { type Scope, scopeName } from '../util/arn';
import { groupBy, type NonEmpty, unique } from '../util/collections';

export const scanIncomplete: Rule<'scan-incomplete'> = {
  id: 'scan-incomplete',
  kind: 'condition',
  severity: 'warning',
  meaning:
    'A part of a scope could not be read: a call was denied or kept failing, or scans have been running out of time for 30 minutes. A denied call alerts at once. Any other failure alerts if the next scan fails in that part too, or if three scans in a row fail anywhere. Stopped tasks, references and tags only add to a scan: if they are denied, this is raised, but the scope is still complete. While this finding is muted, the stale-scopes alarm treats that part as read.',
  why: 'Whatever could not be read is not being watched. Its open conditions stay open, and until this resolves, having no findings does not mean that all is well.',
  howToFix:
    "Allow the IAM action that the finding names, in the role's policy and in any permissions boundary or service control policy.",
  check({ scope, failures = [], deniedActions = [] }, config) {
    if (!scope) return [];
    const drafts = [...groupBy(failures, findingPartOf).values()].map((ofPart) => failedPartDraft(scope, ofPart));
    if (deniedActions.length > 0) drafts.push(deniedDraft(scope, deniedActions, config));
    return drafts.map((draft) => ({ about: aboutScope(scope), draft }));
  },
};

const PARTS: Readonly<Record<Exclude<ScanPart, LauncherKind>, string>> = {
  account: 'anything',
  organization: "the organisation's accounts",
  definitions: 'all task definitions',
  references: 'all that launchers need in order to start',
  tasks: 'the tasks that stopped',
};

const partInWords = (part: ScanPart): string => (isLauncherKind(part) ? `all ${KINDS[part].plural}` : PARTS[part]);

/** The `part` of the finding about the optional reads. */
export const OPTIONAL_PART = 'optional';

/** The `part` of a failure's finding. Being behind is a matter of its own. */
export const findingPartOf = ({ part, cause }: Failure): string => (cause === 'time' ? `${part}/time` : part);

/** What the description of a failure states. Refused credentials are one problem, whichever read runs into them. */
function valuesOf({ cause, action, code }: Failure): Values {
  if (cause === 'time' || cause === 'unsent') return [cause];
  if (cause === 'credentials') return [cause, code];
  return cause === 'denied' || cause === 'throttled' ? [cause, action] : [cause, action, code];
}

function problemWithNames(failure: Failure): string {
  const { problem } = describeFailure(failure);
  const { names = [] } = failure;
  return names.length > 0 ? `${problem} for ${names.join(', ')}` : problem;
}

const MAX_PROBLEMS_IN_TITLE = 3;

function problemsInTitle(problems: readonly string[]): string {
  if (problems.length <= MAX_PROBLEMS_IN_TITLE) return problems.join(', and ');
  return `${problems[0] ?? ''}, and ${problems.length - 1} other reads failed`;
}

/** The finding about one part, whichever of its actions failed. */
function failedPartDraft(scope: Scope, failures: NonEmpty<Failure>): Draft {
  const [first] = failures;
  const descriptions = failures.map(describeFailure);
  const isListing = first.part === 'organization';
  const where = isListing ? '' : ` in ${scopeName(scope)}`;
  const effect = isListing
    ? 'The accounts that were last listed stay watched, but new ones are not found.'
    : 'What was not read was not checked, so findings may be missing.';
  const problems = unique(descriptions.map(({ problem }) => problem));
  const named = failures.filter(({ names = [] }) => names.length > 0);

  return {
    part: findingPartOf(first),
    title: `Could not read ${partInWords(first.part)}${where}: ${problemsInTitle(problems)}`,
    signature: unique(failures.map((failure) => valuesOf(failure).join())),
    evidence: [effect, ...named.map((failure) => tagged(`${problemWithNames(failure)}.`, failure.names))],
    fix: unique(descriptions.map(({ fix }) => fix)).join('\n'),
  };
}

interface Denial {
  /** What the reads are for. */
  readonly nouns: readonly string[];
  readonly what: string;
  readonly problem: string;
  readonly fix: string;
}

function describeDenial(actions: readonly string[], config: RuleConfig): Denial {
  const sorted = actions.toSorted();
  // What no rule needs is read for the routes.
  const nounOf = (action: string): string =>
    needsOf(config).find((need) => need.actions.some((one) => one === action))?.noun ?? 'tags';
  const nouns = unique(sorted.map(nounOf));
  const list = new Intl.ListFormat('en-GB').format(sorted);
  const denied = sorted.length > MAX_PROBLEMS_IN_TITLE ? `${sorted.length} actions` : list;
  return {
    nouns,
    what: `Could not read ${nouns.join(' or ')}`,
    problem: `${denied} ${sorted.length > 1 ? 'were' : 'was'} denied`,
    fix: `allow ${list} for the role or user that scans; in a member account, deploy the template from drift-watch member-role again`,
  };
}

function deniedDraft(scope: Scope, actions: readonly string[], config: RuleConfig): Draft {
  const { nouns, what, problem, fix } = describeDenial(actions, config);
  return {
    part: OPTIONAL_PART,
    title: `${what} in ${scopeName(scope)}: ${problem}`,
    signature: actions.toSorted(),
    evidence: nouns.map((noun) =>
      noun === 'tags' ? 'Findings may not reach their owners.' : `Findings on ${noun} may be missing.`,
    ),
    fix,
  };
}

/** The same, where it is only a note. */
export function deniedNote(actions: readonly string[], config: RuleConfig): string {
  const { what, problem, fix } = describeDenial(actions, config);
  return `${what}: ${problem}. To read them, ${fix}.`;
}
