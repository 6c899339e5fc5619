import { definition, NOISE, pipe, SIZES } from '../support/builders';
import { denied, Timeline } from '../support/timeline';

const DAY = 24 * 60;
const NO_MEMORY = { ...SIZES, Memory: 0 };

let watch, scope;
beforeEach(() => {
  watch = new Timeline();
  ({ scope } = watch);
  [512, 2048].forEach((memory) => scope.register('web', definition({ memory })));
});

test('the first scan sends one baseline with the conditions found, and no history', async () => {
  scope.putPipe('jobs', pipe('web', NO_MEMORY));
  expect(await watch.sentRules()).toEqual(['override-zero-memory']);
  expect(await watch.sentRules()).toEqual([]);
  expect(watch.alerts.map(({ kind }) => kind)).toEqual(['baseline']);
});

describe('after the first scan', () => {
  beforeEach(() => watch.tick());

  test('a critical condition opens, stays quiet, repeats daily and resolves', async () => {
    scope.putPipe('jobs', pipe('web', NO_MEMORY));
    const [opened] = await watch.tick();
    expect(await watch.sentRules(DAY - 10)).toEqual([]);
    const [repeated] = await watch.tick(10);
    scope.putPipe('jobs', pipe('web', SIZES));
    const [resolved] = await watch.tick();
    expect([opened, repeated, resolved].map(({ key, status }) => [key, status])).toEqual(
      ['firing', 'firing', 'resolved'].map((status) => [opened.key, status]),
    );
    expect(new Set([opened.id, repeated.id, resolved.id]).size).toBe(3);
    expect(await watch.sentRules()).toEqual([]);
  });

  test('no-ops are sent once, and end after 7 quiet days', async () => {
    scope.register('web', definition(NOISE));
    expect(await watch.sentRules()).toEqual(['revision-noop']);
    scope.register('web', definition());
    expect(await watch.sentRules(3 * DAY)).toEqual([]);
    expect((await watch.status()).scopes[0].findings[0].title).toContain('2 such revisions');
    expect(await watch.sentRules(6 * DAY)).toEqual([]);
    expect(await watch.sentRules(2 * DAY)).toEqual(['revision-noop resolved']);
  });

  test('a plain deploy alerts only when minSeverity asks for it', async () => {
    scope.register('web', definition({ image: 'example/app:2.0.0' }));
    expect(await watch.sentRules()).toEqual([]);
    watch.settings = { minSeverity: 'info' };
    scope.register('web', definition({ image: 'example/app:3.0.0' }));
    expect(await watch.sentRules()).toEqual(['revision-changed']);
  });

  test.each(['pipes:ListPipes', 'pipes:DescribePipe', 'ecs:DescribeTaskDefinition', 'sts:AssumeRole'])(
    'a failed %s resolves nothing',
    async (failing) => {
      scope.putPipe('jobs', pipe('web', { ...SIZES, Cpu: 0 }));
      await watch.tick();
      scope.register('web', definition({ image: 'example/app:2.0.0' }));
      watch.fault = (action) => action === failing && denied(action);
      expect(await watch.tick()).toMatchObject([
        { rule: 'scan-incomplete', title: expect.stringMatching(`111122223333/us-east-1: ${failing}`) },
      ]);
      watch.fault = () => false;
      expect(await watch.sentRules()).toEqual(['scan-incomplete resolved']);
    },
  );

  test('a revision that was found deleted is forgotten, so no other launcher is judged against it', async () => {
    scope.register('web', definition({ memory: 512 }));
    scope.putPipe('jobs', pipe('web:2', SIZES));
    await watch.sentOver(4);
    scope.delete('web', 2);
    await watch.sentOver(4);
    scope.putService('shop', 'web:2');
    expect(await watch.sentOver(4)).toEqual(['target-missing-revision']);
  });

  test('a deleted Pipe resolves', async () => {
    scope.putPipe('jobs', pipe('web', NO_MEMORY));
    await watch.tick();
    scope.pipes.clear();
    expect(await watch.sentRules()).toEqual(['launcher-changed', 'override-zero-memory resolved']);
  });

  test('a mute holds an alert back until it ends, and is no all-clear', async () => {
    watch.settings = { mute: [{ resource: '*:pipe/jobs', until: '2026-12-02' }] };
    scope.putPipe('jobs', pipe('web', NO_MEMORY));
    expect(await watch.sentRules()).toEqual([]);
    expect((await watch.status()).scopes[0].findings).toMatchObject([{ muted: { until: '2026-12-02' } }]);
    expect(await watch.sentRules(2 * DAY)).toEqual(['override-zero-memory']);
    watch.settings = { rules: { 'override-zero-memory': 'off' } };
    expect(await watch.sentRules()).toEqual([]);
  });

  test('a Terraform apply with a scan between each of its steps raises no launcher alert', async () => {
    scope.putPipe('pinned', pipe('web:2', SIZES));
    scope.putPipe('following', pipe('web', SIZES));
    const sent = [...(await watch.sentRules())];
    scope.deregister('web', 2, watch.clock.now() + 4 * 60_000);
    sent.push(...(await watch.sentRules()));
    scope.register('web', definition({ image: 'example/app:2.0.0' }));
    sent.push(...(await watch.sentRules()));
    scope.putPipe('pinned', pipe('web:3', SIZES));
    sent.push(...(await watch.sentRules()), ...(await watch.sentRules(60)));
    expect(sent).toEqual([]);
  });

  test('a pin that stays dead is sent after 10 minutes', async () => {
    scope.putPipe('inactive', pipe('web:2', SIZES));
    scope.putPipe('missing', pipe('web:9', SIZES));
    scope.register('web', definition({ image: 'example/app:2.0.0' }));
    expect([await watch.sentRules(), await watch.sentRules(), await watch.sentRules()]).toEqual([
      [],
      ['target-inactive-revision'],
      ['target-missing-revision'],
    ]);
  });

  test('a stale pin is sent after 30 minutes, with what differs', async () => {
    scope.putPipe('jobs', pipe('web:2', SIZES));
    scope.register('web', definition({ image: 'example/app:2.0.0' }), { keep: true });
    expect(await watch.sentRules(25)).toEqual([]);
    expect(await watch.tick()).toMatchObject([
      { rule: 'target-stale-revision', changes: [{ path: 'containerDefinitions[app].image' }] },
    ]);
  });

  test('going back across a deleted revision is a change, judged by its fingerprint', async () => {
    scope.register('web', definition({ memory: 1024 }));
    await watch.tick();
    scope.register('web', definition());
    scope.delete('web', 3);
    expect(await watch.tick()).toMatchObject([
      { rule: 'revision-changed', evidence: [expect.stringContaining('details are gone'), 'Nothing runs it yet.'] },
    ]);
  });

  test('a new family is followed from its first revision', async () => {
    [512, 640].forEach((memory) => scope.register('api', definition({ memory })));
    expect(await watch.sentRules()).toEqual(['revision-changed']);
  });
});
