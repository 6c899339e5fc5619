// Runs the real scan, rules and watch over the saved account beside this file. It makes no AWS call.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportText } from '../cli/format/text';
import { hasColour } from '../cli/output';
import type { Alert } from '../core/findings/alert';
import { asObject, asObjects, asText, type JsonObject } from '../core/util/json';
import { makePolicy } from '../core/settings/policy';
import { MINUTE, parseTime } from '../core/util/time';
import { emailText, subjectLine } from '../lambda/notify/email';
import { watchScope } from '../lambda/watch/watch-scope';
import { DEFAULT_DEPTH, scanOnce } from '../scan/scan-once';
import { SimulatedClock } from '../test/stand-in/clock';
import { memoryAccount } from '../test/stand-in/memory';
import { memoryTable } from '../test/stand-in/table';
import { FakeScope } from '../test/stand-in/scope';

const FOLDER = join(__dirname, 'account');
const saved = readdirSync(FOLDER).map((name) => JSON.parse(readFileSync(join(FOLDER, name), 'utf8')) as JsonObject);
const madeAt = (answer: JsonObject): number =>
  parseTime(asObject(answer.taskDefinition).registeredAt ?? answer.LastModifiedTime) ?? 0;

function accountAt(clock: SimulatedClock): FakeScope {
  const scope = new FakeScope(clock.now);
  for (const answer of saved.filter((one) => madeAt(one) <= clock.now())) {
    if (answer.taskDefinition) scope.restore(asObject(answer.taskDefinition));
    if (answer.TargetParameters) scope.pipes.set(asText(answer.Name) ?? '', answer);
    for (const service of asObjects(answer.services)) scope.services.set(asText(service.serviceArn) ?? '', service);
  }
  return scope;
}

async function demo(): Promise<void> {
  const policy = makePolicy({});
  const end = Math.max(...saved.map(madeAt)) + 3 * MINUTE;
  const clock = new SimulatedClock(end - 5 * MINUTE);
  const table = memoryTable();
  async function tick(): Promise<Alert[]> {
    const sent: Alert[] = [];
    const publish = (alert: Alert): Promise<'sent'> => Promise.resolve(sent.push(alert)).then(() => 'sent');
    await watchScope(
      { account: memoryAccount(accountAt(clock), clock), table, publish, policy, isHome: true },
      clock.now(),
    );
    return sent;
  }
  await tick();
  clock.advance(5 * MINUTE);

  console.log('=== drift-watch scan, on the account saved in examples/account ===\n');
  const report = await scanOnce(memoryAccount(accountAt(clock), clock), policy, DEFAULT_DEPTH);
  console.log(reportText(report, { colour: hasColour(), now: clock.now() }));
  console.log('\n=== What the deployed watch would send for the last five minutes ===');
  for (const alert of await tick()) console.log(`\nSubject: ${subjectLine(alert)}\n\n${emailText(alert)}`);
}

void demo();
