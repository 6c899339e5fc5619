// Lifecycle rules, evaluated as ECR's guide describes them.
import { expiryOf, readImage, readLifecycleRules } from '../../core/references/lifecycle';
import { DAY } from '../../core/util/time';
import { times } from '../support/builders';
import { linesOf } from '../support/findings';
import { digestOf, image, lifecycleRule, pinnedTo, provide } from '../support/references';
import { RunningService } from '../support/running-service';
import { failed, Timeline } from '../support/timeline';

const NOW = 1000 * DAY;
const aged = (days, tags = ['v1'], rest = {}) => image(0, tags, NOW - days * DAY, rest);
const newer = (count, tags = (n) => [`v${n + 2}`], rest = {}) =>
  times(count, (n) => image(n + 1, tags(n), NOW - n, rest));
const olderThan = (priority, days, selection?) => lifecycleRule(priority, 'sinceImagePushed', days, selection);
const keepNewest = (priority, count, selection?) => lifecycleRule(priority, 'imageCountMoreThan', count, selection);
const prefixed = (...tagPrefixList) => ({ tagStatus: 'tagged', tagPrefixList });
const UNTAGGED = { tagStatus: 'untagged' };
const INDEX = { imageManifestMediaType: 'application/vnd.oci.image.index.v1+json' };
const daysAgo = (days) => (NOW - days * DAY) / 1000;

async function fate(rules, own, others = []) {
  const listAll = async () => [own, ...others].map(readImage);
  const expiry = await expiryOf(readImage(own), readLifecycleRules(JSON.stringify({ rules })), listAll, NOW);
  if (!expiry) return 'safe';
  const when = 'at' in expiry ? `${(expiry.at - NOW) / DAY} days` : `${expiry.pushesLeft} pushes`;
  return `rule ${expiry.rule.priority}, ${when}`;
}

test.each([
  ['within a week of its age', [olderThan(1, 30)], aged(23), [], 'rule 1, 7 days'],
  ['further from it', [olderThan(1, 30)], aged(22), [], 'safe'],
  ['just pushed, under a rule of a few days', [olderThan(1, 4)], aged(1), [], 'safe'],
  ['past half of those days', [olderThan(1, 4)], aged(3), [], 'rule 1, 1 days'],
  ['restored lately', [olderThan(1, 30)], aged(90, ['v1'], { lastActivatedAt: daysAgo(1) }), [], 'safe'],
  [
    'not pulled for long',
    [lifecycleRule(1, 'sinceImagePulled', 30)],
    aged(90, ['v1'], { lastRecordedPullTime: daysAgo(28) }),
    [],
    'rule 1, 2 days',
  ],
  [
    'pulled lately',
    [lifecycleRule(1, 'sinceImagePulled', 30)],
    aged(90, ['v1'], { lastRecordedPullTime: daysAgo(2) }),
    [],
    'safe',
  ],
  ['three pushes from the count', [keepNewest(1, 10)], aged(9), newer(7), 'rule 1, 3 pushes'],
  ['four pushes from it', [keepNewest(1, 10)], aged(9), newer(6), 'safe'],
  ['beyond it', [keepNewest(1, 5)], aged(9), newer(8), 'rule 1, 0 pushes'],
  ['the newest under a small count', [keepNewest(1, 2)], aged(9), [], 'safe'],
  [
    'behind images that the rule does not count',
    [keepNewest(1, 5, prefixed('v'))],
    aged(9),
    newer(9, () => ['dev']),
    'safe',
  ],
  [
    'behind signatures',
    [keepNewest(1, 5)],
    aged(9),
    newer(9, () => [], { subjectManifestDigest: digestOf(0) }),
    'safe',
  ],
  [
    'selected by an earlier rule that keeps it',
    [olderThan(2, 30), keepNewest(1, 99, prefixed('v'))],
    aged(90),
    newer(3),
    'safe',
  ],
  [
    'not selected by that rule',
    [olderThan(20, 30), keepNewest(3, 99, prefixed('prod'))],
    aged(29),
    [],
    'rule 20, 1 days',
  ],
  [
    'behind images that an earlier rule keeps',
    [keepNewest(1, 99, prefixed('prod')), keepNewest(2, 5)],
    aged(9),
    newer(4, () => ['prod']),
    'rule 2, 1 pushes',
  ],
  ['with one of two prefixes', [olderThan(1, 30, prefixed('v', 'prod'))], aged(29), [], 'safe'],
  ['with both', [olderThan(1, 30, prefixed('v', 'prod'))], aged(29, ['prod-1', 'v1']), [], 'rule 1, 1 days'],
  [
    'that fits a pattern',
    [olderThan(1, 30, { tagStatus: 'tagged', tagPatternList: ['*-rc*'] })],
    aged(29, ['1-rc2']),
    [],
    'rule 1, 1 days',
  ],
  ['with a tag, under a rule for untagged ones', [olderThan(1, 14, UNTAGGED)], aged(90), [], 'safe'],
  ['whose tag has moved', [olderThan(1, 14, UNTAGGED)], aged(12, []), newer(1), 'rule 1, 2 days'],
  ['that an index may refer to', [olderThan(1, 14, UNTAGGED)], aged(12, []), newer(1, undefined, INDEX), 'safe'],
  [
    'under a rule on the archive',
    [lifecycleRule(1, 'sinceImageTransitioned', 1, { storageClass: 'archive' }), olderThan(2, 30)],
    aged(29),
    [],
    'rule 2, 1 days',
  ],
])('an image %s', async (_, rules, own, others, expected) => {
  expect(await fate(rules, own, others)).toBe(expected);
});

describe('the watch', () => {
  let watch: Timeline, repository;

  async function start(rules, isPinned = false) {
    watch = new Timeline();
    const body = provide(watch.scope, 'auth');
    repository = watch.scope.resources.repositories.get('auth');
    Object.assign(repository, { rules, images: [image(1, ['1.0'], watch.clock.now())] });
    new RunningService(watch, 'auth', isPinned ? pinnedTo(watch.scope, 'auth', digestOf(1)) : {}).deploy(body);
    await watch.tick();
  }

  async function overDays(days) {
    const sent = [];
    for (let scan = 0; scan < days * 4; scan++) sent.push(...(await watch.tick(6 * 60)));
    return sent;
  }

  test('warns once, a week ahead, with the day and the rule', async () => {
    await start([olderThan(7, 30, prefixed('1.'))]);
    const day = new Date(watch.clock.now() + 29.99 * DAY).toISOString().slice(0, 10);
    expect(await overDays(22)).toEqual([]);
    const [warning, ...others] = await overDays(7);
    expect([warning.rule, warning.severity, others]).toEqual(['image-expiring', 'warning', []]);
    expect(warning.title).toMatch(new RegExp(`^Image auth:1.0 will be deleted from ${day} .*; service auth will then`));
    expect(warning.evidence).toEqual(['Lifecycle rule 7 deletes images tagged 1.* 30 days after their push.']);
  });

  test('says nothing more as pushes go on, and resolves when the rule keeps more', async () => {
    await start([keepNewest(1, 5)]);
    const push = (number) => repository.images.push(image(number, [`${number}.0`], watch.clock.now()));
    [2, 3].forEach(push);
    expect(linesOf(await overDays(1))).toEqual([expect.stringContaining('will be deleted after 3 more pushes')]);
    push(4);
    expect(await overDays(2)).toEqual([]);
    repository.rules = [keepNewest(1, 50)];
    expect(await overDays(2)).toMatchObject([{ rule: 'image-expiring', status: 'resolved' }]);
  });

  test('goes by the digest that a service runs, and gives no all-clear when the image goes', async () => {
    await start([olderThan(1, 2, UNTAGGED)], true);
    repository.images = [image(1, [], watch.clock.now()), image(2, ['1.0'], watch.clock.now())];
    expect(await overDays(2)).toMatchObject([{ rule: 'image-expiring' }]);
    repository.images.shift();
    expect(await overDays(1)).toMatchObject([{ rule: 'reference-missing', status: 'firing' }]);
  });

  test('tries a failed read of the rules again at the next scan', async () => {
    await start([]);
    repository.rules = [olderThan(1, 2)];
    watch.clock.advance(1.5 * DAY);
    watch.fault = (action) => action === 'ecr:GetLifecyclePolicy' && failed(action);
    expect(await watch.tick()).toEqual([]);
    watch.fault = () => false;
    expect(await watch.tick()).toMatchObject([{ rule: 'image-expiring' }]);
  });

  test('reads the rules once a day', async () => {
    await start([olderThan(1, 90)]);
    let reads = 0;
    for (let hour = 0; hour < 72; hour++) {
      await watch.tick(60);
      reads += watch.count('ecr:GetLifecyclePolicy');
    }
    expect(reads).toBe(3);
  });
});
