// Runs the real scan, rules and watch on stand-ins for AWS. It makes no AWS call.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportText } from '../cli/format/text';
import { hasColour } from '../cli/shared/output';
import { DEFAULT_DEPTH, scanOnce } from '../commands/scan';
import { makeConfig } from '../core/settings/config';
import { asObject, asObjects, asText, type JsonObject } from '../core/util/json';
import { emailText, subjectLine } from '../lambda/notify/alert/email';
import { SimulatedClock } from '../test/stand-in/clock';
import { memoryClient } from '../test/stand-in/memory';
import { FakeScope } from '../test/stand-in/scope';
import { playBadMorning } from './bad-morning';

/** It holds output of the AWS CLI. */
const FOLDER = join(__dirname, 'account');
/** A few minutes after the last change in the saved account. */
const SAVED_AT = Date.parse('2026-12-01T09:00:00Z');

const savedFile = (name: string): JsonObject => JSON.parse(readFileSync(join(FOLDER, name), 'utf8')) as JsonObject;

function restoreAccount(scope: FakeScope): void {
  for (const answer of readdirSync(FOLDER).map(savedFile)) {
    if (answer.taskDefinition) scope.restore(asObject(answer.taskDefinition));
    if (answer.TargetParameters) scope.pipes.set(asText(answer.Name) ?? '', answer);
    for (const service of asObjects(answer.services)) scope.services.set(asText(service.serviceArn) ?? '', service);
  }
}

async function showScan(): Promise<void> {
  const clock = new SimulatedClock(SAVED_AT);
  const scope = new FakeScope(clock.now);
  restoreAccount(scope);
  const report = await scanOnce(memoryClient(scope, clock), makeConfig({}), DEFAULT_DEPTH);
  console.log('\n=== What drift-watch scan prints for the account saved in examples/account ===\n');
  console.log(reportText(report, { colour: hasColour(), now: clock.now() }));
}

async function showAlerts(): Promise<void> {
  console.log('=== What the deployed watch sends on a bad morning ===');
  for (const { what, alerts } of await playBadMorning()) {
    console.log(`\n--- ${what} ---`);
    for (const alert of alerts) console.log(`\nSubject: ${subjectLine(alert)}\n\n${emailText(alert)}`);
  }
}

void showAlerts().then(showScan);
