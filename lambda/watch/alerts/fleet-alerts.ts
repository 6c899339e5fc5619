// Makes one message of the same failure in many scopes, such as a member role that 200 accounts lack.
//
// Each scope is scanned by itself. So a scan leaves its scan-incomplete findings in the table, and the home scope's next
// scan sends them all together.
import * as z from 'zod/mini';
import { concurrently } from '../../../aws/client/timing';
import type { Alert, AlertFinding } from '../../../core/findings/alert';
import { worstOf } from '../../../core/findings/finding';
import { tryParse } from '../../../core/util/json';
import { FUNCTION_CLOCK_SKEW } from '../../../core/util/time';
import { type AlertOrigin, pack } from '../../notify/alert/pack';
import { type Publish, send } from '../../notify/alert/send';
import { SCHEMA_VERSION } from '../../state/codec';
import { alertFinding, time } from '../../state/parts';
import type { Table, TableItem } from '../../state/table';
import type { Watch } from '../shared/context';

const PARTITION = 'fleet-alerts';

const waitingAlert = z.object({ finding: alertFinding, at: time, repeat: z.optional(z.literal(true)) });

interface Waiting extends z.infer<typeof waitingAlert> {
  readonly item: TableItem;
}

const isAboutScope = ({ subject }: AlertFinding): boolean => subject.type === 'scope';

/** The key and the token come from the finding's id, so that leaving it again changes nothing. */
async function leave(table: Table, finding: AlertFinding, { accountName, at, repeat }: Alert): Promise<void> {
  const data = JSON.stringify({ finding: { ...finding, accountName }, at: Date.parse(at), repeat });
  const key = repeat ? `${finding.id}#repeat` : finding.id;
  await table.put(
    { partition: PARTITION, key, schemaVersion: SCHEMA_VERSION, token: key, open: false, data },
    undefined,
  );
}

/** Leaves the findings about the scope itself in the table, and publishes the others. */
export function gathering(publish: Publish, table: Table): Publish {
  return async (alert) => {
    const others = alert.findings.filter((finding) => !isAboutScope(finding));
    if (others.length === alert.findings.length) return publish(alert);

    for (const finding of alert.findings.filter(isAboutScope)) await leave(table, finding, alert);
    if (others.length === 0) return 'sent';
    return publish({ ...alert, severity: worstOf(others), findings: others });
  };
}

async function loadWaiting(table: Table): Promise<Waiting[]> {
  const items = await table.query(PARTITION);
  const waiting = items.flatMap((item) => {
    const { data } = waitingAlert.safeParse(tryParse(item.data));
    return data ? [{ ...data, item }] : [];
  });
  return waiting.sort((a, b) => a.at - b.at);
}

/** An alert about one account comes from that account, so that filters on it still work. */
function originOf(findings: readonly AlertFinding[], home: AlertOrigin): AlertOrigin {
  const [{ account, accountName, region } = {}] = findings;
  if (!account || !region || findings.some((finding) => finding.account !== account)) return home;
  return { ...home, account, accountName, region };
}

async function sendTogether(watch: Watch, home: AlertOrigin, waiting: readonly Waiting[]): Promise<string | undefined> {
  const findings = waiting.map(({ finding }) => finding);
  const repeat = waiting[0]?.repeat;
  const now = watch.aws.clock.now();
  for (const alert of pack(repeat ? 'baseline' : 'findings', originOf(findings, home), findings, now)) {
    const problem = await send(watch.publish, { ...alert, repeat });
    if (problem) return problem;
    const sentIds = new Set(alert.findings.map(({ id }) => id));
    await remove(
      watch.table,
      waiting.filter(({ finding }) => sentIds.has(finding.id)),
    );
  }
  return undefined;
}

const remove = (table: Table, waiting: readonly Waiting[]): Promise<void> =>
  concurrently(waiting, ({ item }) => table.remove(item, item.token));

/**
 * Sends what was left before `requestedAt`. What came later is of scans that are still going on, and waits for theirs.
 * Gives the problem, if something could not be sent.
 */
export async function sendFleetAlerts(
  watch: Watch,
  home: AlertOrigin,
  requestedAt: number,
): Promise<string | undefined> {
  const all = await loadWaiting(watch.table);
  const latest = new Map(all.map((waiting) => [waiting.finding.key, waiting]));
  const due = all.filter(({ at }) => at < requestedAt || at > watch.aws.clock.now() + FUNCTION_CLOCK_SKEW);
  const firing = due.filter(({ finding }) => finding.status === 'firing');
  const resolved = due.filter(({ finding }) => finding.status === 'resolved');

  // A resolution is dropped if its failure has come back meanwhile.
  const outdated = resolved.filter((waiting) => latest.get(waiting.finding.key) !== waiting);
  await remove(watch.table, outdated);

  const batches = [
    firing.filter(({ repeat }) => repeat),
    firing.filter(({ repeat }) => !repeat),
    resolved.filter((waiting) => !outdated.includes(waiting)),
  ];
  for (const batch of batches) {
    const problem = await sendTogether(watch, home, batch);
    if (problem) return problem;
  }
  return undefined;
}
