import type { Context } from 'aws-lambda';
import { type Scope, scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { byteSize } from '../../core/util/json';
import type { Report } from '../../core/findings/report';
import type { Revision } from '../../core/revision/revision';
import { DEFAULTS } from '../../core/settings/settings';
import { analyseRevisions } from '../../core/revision/step';
import type { Account } from '../../scan/account';
import { withAccount } from '../../scan/aws/connect';
import { systemClock as clock } from '../../scan/clock';
import { DEFAULT_HISTORY, readHistory, readRevision, requireReference } from '../../scan/lookup';
import { DEFAULT_DEPTH, scanOnce } from '../../scan/scan-once';
import { send } from '../watch/outbox';
import { makeAlert } from '../notify/pack';
import { queueScans } from '../runtime/queues';
import { topicPublisher } from '../notify/topic';
import { type WatchConfig, loadConfig } from '../runtime/config';
import { deadlineOf } from '../runtime/deadline';
import { environment } from '../runtime/environment';
import type { Payload } from './payload';
import { deployedTable } from '../state/deployed-table';
import { readStatus } from './status';

/** Lambda's limit is 6 MB. */
const LARGEST_ANSWER = 5_800_000;

/** Gives up comparisons first, and then the mildest findings. */
export function withinLimit(report: Report, bytes = LARGEST_ANSWER): Report {
  let { comparisons, findings } = report;
  const note = "The report was cut to fit Lambda's answer. Run drift-watch scan for all of it.";
  let cut = report;
  while (byteSize(cut) > bytes && comparisons.length + findings.length > 0) {
    if (comparisons.length > 0) comparisons = comparisons.slice(0, Math.floor(comparisons.length * 0.7));
    else findings = findings.slice(0, Math.floor(findings.length * 0.7));
    cut = { ...report, complete: false, comparisons, findings, notes: [...report.notes, note] };
  }
  return cut;
}

/** The watched scopes that have the account and the region, as far as those are named. */
function matching({ scopes }: WatchConfig, { account, region }: Partial<Scope>): Scope[] {
  const found = scopes.filter(
    (scope) => (account ?? scope.account) === scope.account && (region ?? scope.region) === scope.region,
  );
  if (found.length > 0) return found;
  const name = scopeName({ account: account ?? '*', region: region ?? '*' });
  throw new UserError(`${name} is not watched: add it to "accounts" and "regions" in the settings, and deploy.`);
}

async function testAlert(scope: Scope): Promise<string[]> {
  const topics = [environment('ALERT_TOPIC_ARN'), environment('ALARM_TOPIC_ARN')];
  const alert = makeAlert('test', scope, [], clock.now());
  const troubles = await Promise.all(
    topics.map((topic) => send(topicPublisher(topic, environment('WATCH_NAME')), alert)),
  );
  const failed = troubles.flatMap((trouble, index) =>
    trouble === undefined ? [] : [`${topics[index] ?? ''}: ${trouble}`],
  );
  if (failed.length > 0) throw new UserError(`The test alert was not sent to ${failed.join('; ')}.`);
  return topics;
}

export async function onDemand(payload: Payload, context: Context): Promise<object> {
  const deployment = await loadConfig(context);
  const { settings, policy, ownAccount, home } = deployment;
  const chosen = ({ account = home.account, region = home.region }: Partial<Scope>): Scope =>
    matching(deployment, { account, region })[0] ?? home;
  // Half the rate, since the scheduled scan may be reading the same scope.
  const readsPerSecond = (settings.readsPerSecond ?? DEFAULTS.readsPerSecond) / 2;
  const access = { ...settings, readsPerSecond, ownAccount, clock, deadline: deadlineOf(context, clock.now()) };
  const reading = <T>(named: Partial<Scope>, work: (account: Account) => Promise<T>): Promise<T> =>
    withAccount(chosen(named), access, work);

  switch (payload.action) {
    case 'scan':
      return withinLimit(
        await reading(payload, (account) => scanOnce(account, policy, payload.depth ?? DEFAULT_DEPTH)),
      );
    case 'diff': {
      const side = (text: string): Promise<Revision> => {
        const reference = requireReference(text);
        return reading(reference.scope ?? payload, (account) => readRevision(account, reference));
      };
      return {
        schemaVersion: 1,
        ...analyseRevisions(await side(payload.before), await side(payload.after), policy).diff,
      };
    }
    case 'history': {
      const { family, scope } = requireReference(payload.family);
      return reading(scope ?? payload, (account) =>
        readHistory(account, family, payload.limit ?? DEFAULT_HISTORY, policy),
      );
    }
    case 'run': {
      const scopes = matching(deployment, payload);
      await queueScans(environment('QUEUE_URL'), scopes, context.awsRequestId, clock.now());
      return { schemaVersion: 1, queued: scopes };
    }
    case 'status':
      return readStatus(deployedTable(), matching(deployment, payload), settings, clock.now());
    case 'test-alert':
      return { schemaVersion: 1, sentTo: await testAlert(chosen(payload)) };
  }
}
