// A finding's title, reworded: for several subjects, in fewer words, or as the news that it is over.
import { type Finding, isResolved } from '../findings/finding';
import { unique } from '../util/collections';
import { printable } from '../util/words';
import { replaceLabel } from './subject';

interface RuleWords {
  /** The symptom without names or figures. It follows the subject. */
  readonly symptom?: string;
  /** The end of a condition, where "no longer" and its title would not say it well. It follows the subject. */
  readonly end?: string;
}

/** A condition also ends when its launcher is deleted, so no `end` says that anything works. */
const RULE_WORDS: Readonly<Record<string, RuleWords>> = {
  'definition-invalid-dependency': { symptom: 'has an invalid dependency' },
  'definition-invalid-health-check': { symptom: 'has an invalid health check' },
  'definition-invalid-image': { symptom: 'has an invalid image', end: 'no longer has that invalid image' },
  'definition-invalid-log-option': { symptom: 'has an invalid log option' },
  'definition-invalid-secret': { symptom: 'has an invalid secret', end: 'no longer has that invalid secret' },
  'definition-invalid-size': { symptom: 'has an invalid size' },
  'definition-missing-volume': { symptom: 'mounts a missing volume' },
  'definition-unknown-field': { symptom: 'has an unknown field' },
  'definition-unresolved-value': { symptom: 'holds an unresolved value', end: 'no longer holds that unresolved value' },
  'image-expiring': { symptom: 'is in use and will expire', end: 'no longer expires while in use' },
  'launch-refused': { symptom: 'cannot start its task', end: 'is no longer refused by ECS' },
  'launcher-failed-state': { symptom: 'is in a failed state', end: 'is out of its failed state' },
  'launcher-invalid': { symptom: 'has settings that ECS refuses' },
  'launcher-network-mismatch': {
    symptom: 'has the wrong network settings',
    end: 'no longer has the wrong network settings',
  },
  'mute-added': { symptom: 'is muted' },
  'override-exceeds-task': { symptom: 'asks for more than its task has' },
  'override-invalid-fargate-size': { symptom: 'asks for a size that Fargate lacks' },
  'override-literal-path': { symptom: 'passes a path as text' },
  'override-masks-change': { symptom: 'hides a new size' },
  'override-reservation-above-memory': { symptom: 'reserves more than its limit' },
  'override-unknown-container': { symptom: 'overrides a missing container' },
  'override-zero-cpu': { symptom: 'starts tasks with 0 CPU units' },
  'override-zero-memory': { symptom: 'starts tasks with 0 MiB' },
  'override-zero-memory-reservation': { symptom: 'reserves 0 MiB of memory' },
  'plan-noop': { symptom: 'has a planned change that means nothing' },
  'reference-missing': { end: 'no longer keeps tasks from starting' },
  'resource-drifted': { symptom: 'differs from its state' },
  'revision-noop': { symptom: 'was registered unchanged', end: 'has stopped getting needless revisions' },
  'revision-failing': { end: 'has stopped failing' },
  'revision-reverted': { symptom: 'undoes an earlier change' },
  'scan-incomplete': { symptom: 'could not be read in full', end: 'can be read again' },
  'service-definition-mismatch': { symptom: 'has a mismatch with its definition' },
  'service-degraded': { end: 'is no longer short of tasks' },
  'service-rolled-back': { symptom: 'was rolled back' },
  'target-inactive-revision': { symptom: 'runs a deregistered revision' },
  'target-missing-revision': { symptom: 'runs a missing revision' },
  'target-stale-revision': { symptom: 'runs an outdated revision', end: 'no longer runs an outdated revision' },
};

/** Stands where a title names its subject. No printable text holds it. */
export const SUBJECT = '\0';

/** What a title adds to the symptom: its cause, or what came before it. */
const CAUSE = /( since | after |; |: |, which undoes ).*/s;
const REVISION = /(?<= )[\w-]+:\d+\b/g;

const template = ({ subject }: Finding, title: string): string =>
  replaceLabel(title.replaceAll(SUBJECT, printable(SUBJECT)), subject, SUBJECT);

/** Ways to say what a finding's title says, each with less detail than the one before. */
function faultWordings(finding: Finding): string[] {
  const { rule, title, phrasing } = finding;
  const full = template(finding, title);
  const short = template(finding, phrasing?.shortTitle ?? title);
  const { symptom } = RULE_WORDS[rule] ?? {};
  if (symptom !== undefined) return [full, short, `${SUBJECT} ${symptom}`];

  const withoutCause = full.startsWith(SUBJECT) ? [full, short].map((one) => one.replace(CAUSE, '')) : [];
  return [full, short, short.replace(REVISION, 'another revision'), ...withoutCause];
}

/** Undefined for a wording that "no longer" does not fit. */
function negated(wording: string): string | undefined {
  const [subject, verb = '', ...rest] = wording.replace(' is still ', ' is ').split(' ');
  if (subject !== SUBJECT) return undefined;
  if (verb === 'is') return [subject, 'is no longer', ...rest].join(' ');
  const isPresentTense = verb.endsWith('s') && verb !== 'was' && verb !== 'does';
  return isPresentTense ? [subject, 'no longer', verb, ...rest].join(' ') : undefined;
}

function endWordings(finding: Finding): string[] {
  const { end } = RULE_WORDS[finding.rule] ?? {};
  if (end !== undefined) return [`${SUBJECT} ${end}`];
  const wordings = faultWordings(finding).map(negated);
  const [last] = wordings.slice(-1);
  return [...wordings.filter((one) => one !== undefined), ...(last ? [] : [`${SUBJECT} no longer has that fault`])];
}

function sharedAmong(findings: readonly Finding[], wordingsOf: (finding: Finding) => string[]): string[] {
  const [first = [], ...others] = findings.map(wordingsOf);
  const shared = unique(first).filter((wording) => others.every((own) => own.includes(wording)));
  return shared.length > 0 ? shared : [`${SUBJECT} has a finding of ${findings[0]?.rule ?? 'one rule'}`];
}

/** The wordings that are true of all these findings, the most detailed first. There is at least one. */
export const sharedWordings = (findings: readonly Finding[]): string[] =>
  sharedAmong(findings, (finding) => (isResolved(finding) ? endWordings(finding) : faultWordings(finding)));

/** What was wrong, for a resolution whose own title does not say it. */
export function pastWording(findings: readonly Finding[]): string | undefined {
  const [first] = findings;
  if (!first || !isResolved(first)) return undefined;
  const [past = ''] = sharedAmong(findings, faultWordings);
  return sharedWordings(findings)[0] === negated(past) ? undefined : past;
}

const PLURAL_VERBS: Readonly<Record<string, string>> = {
  is: 'are',
  was: 'were',
  has: 'have',
  does: 'do',
  goes: 'go',
  undoes: 'undo',
};
/** The verb after the subject, and those that are joined to it. */
const OWN_VERB = /(?<=^ (?:no longer )?)[a-z]+s\b|(?<=(?:,| and) )(?:is|was|has|runs)\b/g;

/** ` were scaled to zero` for ` was scaled to zero`. What follows a semicolon has a subject of its own. */
function pluralPredicate(predicate: string): string {
  return predicate.replace(/^[^;]*/, (clause) =>
    clause
      .replace(OWN_VERB, (verb) => PLURAL_VERBS[verb] ?? verb.replace(/(?<=ss|ch|sh|x)es$|s$/, ''))
      .replaceAll(' its ', ' their ')
      .replace(' after it was ', ' after they were ')
      .replace(' after it ', ' after they '),
  );
}

/** Puts `who` in a wording, in place of one subject or of several. */
export function withSubject(wording: string, who: string, isPlural: boolean): string {
  if (!isPlural) return wording.replace(SUBJECT, () => who);
  if (wording.startsWith(SUBJECT)) return who + pluralPredicate(wording.slice(SUBJECT.length));
  if (!wording.includes(SUBJECT)) return `${wording} (${who})`;
  const isCount = /^\d+ /.test(who);
  return wording.replace(SUBJECT, () => (isCount ? `each of ${who}` : who));
}

/** What a member's title says that `shared` does not: `from web:4 to web:3`. Empty if it says no more. */
export function titleBeyond(finding: Finding, shared: string): string {
  const own = template(finding, finding.title);
  if (own.startsWith(shared)) return own.slice(shared.length).replace(/^[ ,;:(]+|\)$/g, '');
  if (!own.startsWith(SUBJECT)) return finding.title;
  const [cause = ''] = CAUSE.exec(own) ?? [];
  const predicate = own.slice(SUBJECT.length).trimStart();
  return shared.endsWith(cause) ? predicate.replace(CAUSE, '') : predicate;
}
