// One tick of the built dispatch function, for a large organisation whose scopes have all been scanned.
import { DISPATCH_TIMEOUT_SECONDS } from '../core/contract/function-contract';
import type { Settings } from '../core/settings/settings';
import { asObject } from '../core/util/json';
import { Cloud } from '../test/stand-in/cloud';
import { ROOT_UNIT } from '../test/stand-in/organization';
import { Handlers } from './handlers';
import { held, printTable } from './report';

const ACCOUNTS = 500;
const UNITS = 50;
const REGIONS = ['us-east-1', 'us-west-2', 'eu-west-1', 'ap-southeast-2'];
const LATENCY = 50;

async function largeOrganization(): Promise<Handlers> {
  const handlers = new Handlers(await new Cloud().start());
  const { organization } = handlers.cloud;
  const { items } = handlers.table;
  await handlers.scan();
  const scopeRow = asObject([...items.values()].find(({ pk }) => asObject(pk).S === 'scopes'));
  items.clear();

  for (let index = 0; index < ACCOUNTS; index++) {
    const account = String(200_000_000_000 + index);
    const unit = `ou-root-${index % UNITS}`;
    organization.units.set(unit, ROOT_UNIT);
    organization.add(account, `team-${index}-production`, { parent: unit });
    for (const region of REGIONS) {
      items.set(`scopes ${account}/${region}`, { ...scopeRow, sk: { S: `${account}/${region}` } });
    }
  }
  handlers.cloud.latency = LATENCY;
  return handlers;
}

export async function organization(): Promise<void> {
  const handlers = await largeOrganization();
  const ticks: [string, Settings['organization']][] = [
    ['lists the whole organisation', {}],
    [`lists its ${UNITS} units`, { units: [ROOT_UNIT] }],
    ['uses the stored list', { units: [ROOT_UNIT] }],
  ];
  const rows: (string | number)[][] = [];
  for (const [name, selection] of ticks) {
    const { seconds, cpuSeconds, peakKilobytes, actions } = await handlers.dispatch({
      organization: selection,
      regions: REGIONS,
    });
    const queued = handlers.requests.length;
    rows.push([
      name,
      actions.filter((action) => action.startsWith('List')).length,
      held(queued.toLocaleString('en'), queued === ACCOUNTS * REGIONS.length),
      held(seconds.toFixed(1), seconds < DISPATCH_TIMEOUT_SECONDS),
      cpuSeconds.toFixed(1),
      `${(peakKilobytes / 1024).toFixed(0)} MB`,
    ]);
  }
  handlers.cloud.stop();
  printTable(
    'An organisation',
    ['The tick', 'Listing calls', 'Scans queued', 'Seconds', 'CPU seconds', 'Peak memory'],
    rows,
  );
}
