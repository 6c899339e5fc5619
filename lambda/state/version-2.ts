// Rows of schema version 2, as version 3. The result is validated like any other row.
import type { Evaluation } from '../../core/engine/evaluate';
import type { Finding } from '../../core/findings/finding';
import { groupKey, signatureOf } from '../../core/findings/signature';
import { RECENT_PERIOD } from '../../core/task/background';
import { nameInArn, parseReference } from '../../core/util/arn';
import { asObject, asObjects, asText, digest, type Json, type JsonObject } from '../../core/util/json';
import { replaceLabel, subjectLabel } from '../../core/wording/subject';
import type { Condition } from './conditions';
import { familyOfKey, launcherIdOfKey } from './keys';
import { findingOfVersion2 } from './parts';
import type { AlertState } from './rows';

/** What follows the subject in a finding's key, which is `ACCOUNT/REGION/RULE/SUBJECT/PART`. */
function partIn(key: string, subjectId: string): string | undefined {
  const rest = key.split('/').slice(3).join('/');
  return rest.startsWith(`${subjectId}/`) ? rest.slice(subjectId.length + 1) : undefined;
}

/** The key of a scope's finding ends in `PART/ACTION` or `PART/time`. */
function scanPartIn(key: string): string {
  const [part = '', action] = key.split('/').slice(3);
  return action === 'time' ? `${part}/time` : part;
}

function launcherSubjectIn(id: string, kind: Json | undefined): JsonObject {
  const [resource = '', ...rest] = id.split('#');
  const qualifier = rest.length > 0 ? rest.join('#') : undefined;
  // What follows a service's ARN is its cluster.
  return {
    type: 'launcher',
    kind,
    name: nameInArn(resource),
    [kind === 'service' ? 'cluster' : 'targetId']: qualifier,
  };
}

/** Findings get the fields that were only in their keys. The keys stay as they are. */
function withSubject(rowKey: string, row: JsonObject, finding: JsonObject): JsonObject {
  const key = asText(finding.key) ?? '';
  const resource = asText(finding.resource) ?? '';
  if (row.type === 'scope') return { ...finding, subject: { type: 'scope', name: resource }, part: scanPartIn(key) };
  if (row.type === 'family') {
    const name = familyOfKey(rowKey);
    const subject = { type: 'revision', name, revision: parseReference(resource)?.revision };
    return { ...finding, subject, part: partIn(key, name) };
  }
  const id = launcherIdOfKey(rowKey);
  const part = finding.id === undefined ? partIn(key, id) : undefined;
  return { ...finding, subject: launcherSubjectIn(id, row.kind), part };
}

const RUN_STATE_LINE =
  /^(A later revision is in use|Nothing runs it yet|Some launchers were not read, so it may be in use)\.$/;
const NOISE_LINE = /^\d+ \w+ differences? means? nothing/;

/** What a finding says was only in its words, which are read here and nowhere else. */
function withSignature(stored: JsonObject): JsonObject {
  const finding = findingOfVersion2.safeParse(stored).data;
  // The row is damaged, and will be refused.
  if (!finding) return stored;

  const { rule, subject, title, evidence, fix } = finding;
  const shortTitle = title.replace(/ \(\d+ such \w+\)$/, '');
  const asides = evidence.filter((line) => RUN_STATE_LINE.test(line));
  const body = [...evidence.filter((line) => !asides.includes(line) && !NOISE_LINE.test(line)), fix];
  const ending = rule.startsWith('override-zero-') ? / with ((?:0|a memory) [\w ]+)$/.exec(title)?.[1] : undefined;
  const phrasing = { shortTitle, asides, ending, isPlainChange: title === `${subjectLabel(subject)} changed` };

  const remedy = ending && digest(fix);
  const signature = { ...signatureOf(finding, [replaceLabel(shortTitle, subject)], body), remedy };
  const group = asText(stored.group) ?? groupKey({ ...finding, signature });
  return { ...stored, phrasing, group, signature: { title: signature.title, body: signature.body, remedy } };
}

/** Its fields were all side by side. Each subject is given them all, and its schema keeps its own. */
function migrateScope(row: JsonObject): JsonObject {
  const { caughtUpAt, versionSince = Infinity, taskNotes } = row;
  // A time from before the last change of settings may be that of a kind which has been skipped since.
  const times = Object.entries(asObject(caughtUpAt));
  const current = times.filter(([part, time]) => part === 'definitions' || Number(time) >= Number(versionSince));
  const hasDeniedReads = Array.isArray(taskNotes) && taskNotes.length > 0 ? true : undefined;
  const fields = { ...row, caughtUpAt: Object.fromEntries(current), hasDeniedReads };
  return { lock: fields, history: fields, progress: fields, health: fields, events: fields, delivery: fields };
}

/** What a revision attaches was not stored, so all of that is unknown until it is read again. */
function migrateFamily({ cached, failing, position }: JsonObject): JsonObject {
  const withAttachments = (one: JsonObject): JsonObject => ({
    ...one,
    facts: { attachments: {}, ...asObject(one.facts) },
  });
  // A trace did not say whether a person had registered it. A session of Identity Center shows in its role.
  const withPerson = (trace: JsonObject): JsonObject => ({
    ...trace,
    isByPerson: asText(trace.role)?.startsWith('AWSReservedSSO_') ? true : undefined,
  });
  const { recent } = asObject(position);
  const sent = asObjects(failing).filter(({ severity }) => severity === 'critical');
  return {
    cached: Array.isArray(cached) ? cached.map(asObject).map(withAttachments) : cached,
    position: Array.isArray(recent) ? { ...asObject(position), recent: asObjects(recent).map(withPerson) } : position,
    sentAsFailing: sent.length > 0 ? sent.map(({ revision }) => revision ?? 0) : undefined,
  };
}

export function migrateVersion2(key: string, row: JsonObject): JsonObject {
  function migrateHolders(holders: Json | undefined): Json | undefined {
    if (!Array.isArray(holders)) return holders;
    return holders
      .map(asObject)
      .map((holder) => ({ ...holder, finding: withSignature(withSubject(key, row, asObject(holder.finding))) }));
  }

  return {
    ...row,
    ...(row.type === 'scope' ? migrateScope(row) : {}),
    ...(row.type === 'family' ? migrateFamily(row) : {}),
    conditions: migrateHolders(row.conditions),
    outbox: migrateHolders(row.outbox),
    recurrences: migrateHolders(row.recurrences),
  };
}

/**
 * Version 2 sent a failing revision as an event, if it had changed within a day. If it still fails, its condition starts
 * as one that has been sent.
 */
export function withSentFailures(
  before: AlertState,
  { conditions }: Evaluation,
  sent: readonly number[],
  now: number,
): AlertState {
  const wasSent = ({ rule, subject, at = '' }: Finding): boolean =>
    rule === 'revision-failing' &&
    subject.type === 'revision' &&
    sent.includes(subject.revision ?? 0) &&
    now - Date.parse(at) < RECENT_PERIOD;
  const added = conditions
    .filter(
      ({ finding }) => wasSent(finding) && !before.conditions.some((stored) => stored.finding.key === finding.key),
    )
    .map(({ finding }): Condition => ({
      state: 'firing',
      finding,
      openedAt: now,
      lastAlert: { at: now, severity: 'critical' },
    }));
  return { conditions: [...before.conditions, ...added], outbox: before.outbox };
}
