// The time from a change to its alert, and what that costs, with an event and without. It runs the built handlers.
import { GATHER_SECONDS } from '../core/contract/function-contract';
import { DEFAULTS } from '../core/settings/values';
import { Cloud } from '../test/stand-in/cloud';
import { typicalDefinition } from './accounts';
import { Handlers, registration, requireAlert, UNPACED, type Usage } from './handlers';
import { held, printTable } from './report';

const FAMILIES = 1_000;
const WATCHED_ACTION = /^(List|Describe|GetSchedule)/;

const definitionReads = ({ actions }: Usage): number =>
  actions.filter((name) => name.includes('TaskDefinition')).length;
const allReads = ({ actions }: Usage): number => actions.filter((name) => WATCHED_ACTION.test(name)).length;
const kilobytes = ({ stateBytes }: Usage): string => `${(stateBytes / 1000).toFixed(0)} KB`;

export async function events(): Promise<void> {
  const handlers = new Handlers(await new Cloud().start());
  const scope = handlers.cloud.scope();
  for (let index = 0; index < FAMILIES; index++) {
    scope.register(`family-${index}`, typicalDefinition(), { at: 0 });
    scope.putService(`service-${index}`, scope.revisionArn(`family-${index}`, 1));
  }
  await handlers.scan(UNPACED);
  const change = (family: string): number =>
    scope.register(family, { ...typicalDefinition(), memory: '4096' }, { at: handlers.now() });

  const { dispatch, scan } = await handlers.deliver(registration(scope.revisionArn('family-0', change('family-0'))));
  change('family-1');
  const tick = await handlers.dispatch();
  const polled = await handlers.scan();
  handlers.cloud.stop();
  [scan, polled].forEach(requireAlert);

  const withEvent = dispatch.seconds + GATHER_SECONDS + scan.seconds;
  const soonest = tick.seconds + GATHER_SECONDS + polled.seconds;
  const latest = soonest + DEFAULTS.intervalMinutes * 60;
  printTable(
    'Time to alert',
    ['Found by', 'Seconds to the alert', 'Definition reads', 'All reads', 'State read'],
    [
      [
        'its event',
        held(withEvent.toFixed(1), withEvent <= 15),
        held(String(definitionReads(scan)), definitionReads(scan) <= 6),
        allReads(scan),
        held(kilobytes(scan), scan.stateBytes <= 64_000),
      ],
      [
        'the schedule',
        `${soonest.toFixed(0)} to ${latest.toFixed(0)}`,
        definitionReads(polled),
        allReads(polled),
        kilobytes(polled),
      ],
    ],
  );
}
