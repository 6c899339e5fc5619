// Findings get the tags of their owners, and Slack routes take them by those.
import { partFor } from '../../lambda/notify/route';
import { definition, pipe, SECRET, SIZES, times, ZEROS } from '../support/builders';
import { denied, Timeline } from '../support/timeline';

const EVERYONE = {};
const PAYMENTS = { tags: { team: ['payments'] } };
const SEARCH = { tags: { team: ['search-*'] } };

const tagged = (team) => ({
  tags: [
    { key: 'team', value: team },
    { key: 'note', value: SECRET },
  ],
});
const denyTags = (_, input) => input.include !== undefined && denied('ecs:ListTagsForResource');

let watch, scope;

async function start(setUp, slack = [EVERYONE, PAYMENTS, SEARCH]) {
  watch = new Timeline({ slack, rules: { 'target-stale-revision': 'off', 'target-inactive-revision': 'off' } });
  scope = watch.scope;
  setUp();
  await watch.tick();
}

function addService(name, team) {
  scope.register(name, definition());
  scope.putService(name, `${name}:1`, team && tagged(team));
}

const change = (family, rest) => scope.register(family, definition({ memory: 4096 }, rest));

/** What each route takes of the alerts that the work leads to. */
async function routed(work = () => watch.tick()) {
  const first = watch.alerts.length;
  await work();
  const { slack } = watch.settings;
  const takenBy = (filter) =>
    watch.alerts.slice(first).flatMap((alert) => partFor(alert, filter, slack)?.findings ?? []);
  const label = ({ status, family }) => (status === 'resolved' ? `resolved ${family}` : (family ?? '(none)'));
  return slack.map((filter) => [...new Set(takenBy(filter).map(label))].sort());
}

test('each team gets its own findings, and the route without tags gets all', async () => {
  await start(() => {
    addService('checkout', 'payments');
    addService('index', 'search-eu');
    addService('legacy');
  });
  for (const family of ['checkout', 'index', 'legacy']) change(family);
  expect(await routed()).toEqual([['checkout', 'index', 'legacy'], ['checkout'], ['index']]);
});

test('only the tags that a route names are stored or sent', async () => {
  await start(() => {
    addService('checkout', 'payments');
    scope.register('job', definition({}, tagged('payments')));
  });
  change('checkout');
  change('job');
  expect((await watch.tick()).map(({ tags }) => tags)).toEqual(times(2, () => ({ team: ['payments'] })));
  expect(JSON.stringify([...watch.rows.values(), watch.alerts])).not.toContain(SECRET);
});

test('without a route that names tags, none is asked for', async () => {
  await start(() => addService('checkout', 'payments'), [EVERYONE]);
  watch.fault = denyTags;
  change('checkout');
  const [finding] = await watch.tick();
  expect([finding.tags, (await watch.status()).scopes[0].notes]).toEqual([undefined, []]);
});

test("the services' tags win over the definition's, and a family that two teams run goes to both", async () => {
  await start(() => {
    scope.register('web', definition({}, tagged('search-eu')));
    scope.putService('web', 'web:1', tagged('payments'));
    addService('shared', 'payments');
    scope.putService('shared-too', 'shared:1', tagged('search-us'));
  });
  change('web', tagged('search-eu'));
  change('shared');
  expect(await routed()).toEqual([['shared', 'web'], ['shared', 'web'], ['shared']]);
});

test("a Pipe goes by its definition's tags, even after a deploy tool has dropped them", async () => {
  await start(() => {
    scope.register('job', definition({}, tagged('payments')));
    scope.putPipe('jobs', pipe('job', SIZES));
  });
  scope.register('job', definition({ image: 'app:2' }));
  await watch.tick();
  scope.putPipe('jobs', pipe('job', ZEROS));
  expect(await routed()).toEqual([['job'], ['job'], []]);
});

test('every key of a route must match', async () => {
  const live = { tags: [...tagged('payments').tags, { key: 'stage', value: 'live' }] };
  await start(() => {
    addService('test', 'payments');
    addService('live');
    scope.putService('live', 'live:1', live);
  }, [{ tags: { team: ['payments'], stage: ['live'] } }]);
  change('test');
  change('live');
  expect(await routed()).toEqual([['live']]);
});

test('a new tag takes effect, and is no change of the service', async () => {
  await start(() => addService('web', 'payments'));
  scope.putService('web', 'web:1', tagged('search-eu'));
  expect(await watch.tick()).toEqual([]);
  change('web');
  expect(await routed()).toEqual([['web'], [], ['web']]);
});

test('a route that is added later finds the tags of what was there', async () => {
  await start(() => addService('web', 'payments'), [EVERYONE]);
  watch.settings = { ...watch.settings, slack: [EVERYONE, PAYMENTS] };
  change('web');
  expect(await routed()).toEqual([['web'], ['web']]);
});

test('the deletion of a service reaches its owner', async () => {
  await start(() => addService('web', 'payments'));
  scope.services.clear();
  expect(await routed()).toEqual([['web'], ['web'], []]);
});

test('a resolution goes where its alert went, whoever owns the family by then', async () => {
  await start(() => addService('web', 'payments'));
  scope.putPipe('jobs', pipe('web', ZEROS));
  expect(await routed()).toEqual([['web'], ['web'], []]);
  scope.putService('web', 'web:1', tagged('search-eu'));
  scope.pipes.clear();
  expect(await routed()).toEqual([['resolved web', 'web'], ['resolved web'], ['web']]);
});

test('an alert from an event has its owner, with no service read', async () => {
  await start(() => addService('web', 'payments'));
  const revision = change('web');
  expect(await routed(() => watch.hint({ type: 'family', family: 'web', revision }))).toEqual([['web'], ['web'], []]);
});

describe('where tags are denied', () => {
  const setUp = () => {
    watch.fault = denyTags;
    addService('web', 'payments');
  };

  test('the scan is complete, and has a note that names the action', async () => {
    await start(setUp);
    const { complete, scopes } = await watch.status();
    expect([complete, scopes[0].notes]).toEqual([true, [expect.stringContaining('ecs:ListTagsForResource')]]);
  });

  test('a finding goes to the route without tags', async () => {
    await start(setUp);
    change('web');
    expect(await routed()).toEqual([['web'], [], []]);
  });

  test('a finding that no other route takes goes to every team', async () => {
    await start(setUp, [{ minSeverity: 'critical' }, PAYMENTS, SEARCH]);
    change('web');
    expect(await routed()).toEqual([[], ['web'], ['web']]);
  });

  test('the owner that was last read still holds', async () => {
    await start(() => addService('web', 'payments'));
    watch.fault = denyTags;
    expect(await watch.sentRules()).toEqual(['scan-incomplete']);
    change('web');
    expect(await routed()).toEqual([['web'], ['web'], []]);
  });
});

test('a describe that is itself denied is not blamed on the tags', async () => {
  await start(() => addService('web', 'payments'), [PAYMENTS]);
  watch.fault = (action) => action === 'ecs:DescribeServices' && denied(action);
  expect(await routed()).toEqual([['(none)']]);
  expect((await watch.status()).scopes[0].notes).toEqual([]);
});
