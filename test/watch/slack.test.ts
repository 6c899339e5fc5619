import fc from 'fast-check';
import { emailText } from '../../lambda/notify/alert/email';
import { makeAlert } from '../../lambda/notify/alert/pack';
import { slackMessages } from '../../lambda/notify/channels/slack/message';
import { parseOwnAlert } from '../../lambda/notify/parse-alert';
import { postAll } from '../../lambda/notify/post';
import { partFor } from '../../lambda/notify/route';
import { SimulatedClock } from '../stand-in/clock';
import { HOME } from '../stand-in/scope';
import { SlackServer } from '../stand-in/slack';
import { times } from '../support/builders';
import { changed, modified, role } from '../support/findings';

const finding = (rest) => ({
  id: 'i',
  key: 'k',
  group: JSON.stringify({ ...rest }),
  signature: { title: 't', body: 'b' },
  status: 'firing',
  rule: 'revision-changed',
  severity: 'warning',
  resource: 'r',
  subject: { type: 'revision', name: 'web', revision: 2 },
  family: 'web',
  title: 'web:2 changed',
  evidence: [],
  fix: 'look',
  ...rest,
});
const alertOf = (...findings) => makeAlert('findings', HOME, findings, 0);

const slackMessage = (alert, now) => slackMessages(alert, now)[0];

let slack, clock;
beforeEach(async () => {
  slack = await new SlackServer().start();
  clock = new SimulatedClock(0);
});
afterEach(() => slack.stop());

async function send(alert = alertOf(finding()), hook = 'token', timeoutMs) {
  const posting = { ...slack.posting(hook), clock, deadline: 45_000, timeoutMs };
  return (await postAll([slackMessage(alert, 0)], posting)).result;
}

/** Posts every message, which Slack must take with its blocks, and gives their text. */
async function postedText(alert) {
  const posts = slackMessages(alert, 0);
  slack.received.length = 0;
  await postAll(posts, { ...slack.posting(), clock, deadline: Infinity });
  expect(slack.received.map(({ message }) => message)).toEqual(posts);
  return JSON.stringify(slack.received);
}

test("any alert stays within Slack's limits", async () => {
  const text = fc
    .tuple(fc.constantFrom('x', '&', '<', '😀', '語', '"', '\n', ' '), fc.constantFrom(0, 1, 200, 4000))
    .map(([mark, count]) => mark.repeat(count));
  const anyFinding = fc
    .record({
      title: text,
      fix: text,
      family: text,
      by: text,
      evidence: fc.array(text, { maxLength: 20 }),
      status: fc.constantFrom('firing', 'resolved'),
      severity: fc.constantFrom('warning', 'critical'),
    })
    .map(finding);
  await fc.assert(
    fc.asyncProperty(anyFinding, fc.constantFrom(1, 2, 300), async (generated, count) => {
      await postedText(alertOf(...Array(count).fill(generated)));
    }),
    { seed: 7, numRuns: 60 },
  );
});

test('past the limits it says how many more warnings there are', () => {
  const different = Array.from({ length: 1000 }, (_, index) => finding({ evidence: [`Reason ${index}.`] }));
  const text = JSON.stringify(slackMessage(alertOf(...different), 0));
  expect(text.match(/WARNING {2}web:2/g).length + Number(/and (\d+) more/.exec(text)[1])).toBe(1000);
});

test('one huge entry goes on in further messages, with every line whole', async () => {
  const evidence = times(400, (n) => `Container ${n} has ${'a&b '.repeat(70)}and ends at ${n}.`);
  const text = await postedText(alertOf(finding({ severity: 'critical', evidence })));
  expect(evidence.filter((line) => !text.includes(line.replaceAll('&', '&amp;')))).toEqual([]);
  for (const { message } of slack.received.slice(1)) {
    expect(JSON.stringify(message.blocks)).toContain('web:2 changed (continued)');
  }
});

describe.each(['warning', 'info'])('a change of access of severity %s', (severity) => {
  const newRole = (name) => modified('taskRoleArn', role('old'), role(name));
  const harmless = times(40, (n) => changed(`plain-${n}`, [modified('memory', 256, 1000 + n)]));

  async function expectShown(findings, wanted) {
    const alert = alertOf(...harmless, ...findings);
    for (const text of [await postedText(alert), emailText(alert)]) {
      expect(wanted.filter((words) => !text.includes(words))).toEqual([]);
    }
  }

  test('is shown with its fix, however many entries there are', async () => {
    const findings = times(40, (n) => changed(`app-${n}`, [newRole(`Admin${n}x`)], { severity }));
    await expectShown(findings, [...times(40, (n) => `role/Admin${n}x`), ...findings.map(({ fix }) => fix)]);
    expect(JSON.stringify(slack.received[0])).not.toContain('plain-');
  });

  test('names everything that got it', async () => {
    const findings = times(80, (n) => changed(`app-${n}`, [newRole('Admin')], { severity }));
    await expectShown(
      findings,
      times(80, (n) => `app-${n}:4`),
    );
  });

  test('is never cut from a long entry', async () => {
    const changes = times(300, (n) => modified(`volumes[v${n}].host.sourcePath`, '/data', `/etc/${n}/x`));
    await expectShown(
      [changed('app', changes, { severity })],
      times(300, (n) => `/etc/${n}/x`),
    );
  });
});

test.each(['invalid_blocks', 'msg_blocks_too_long'])('after %s, the message is sent as plain text', async (body) => {
  slack.replies.push({ status: 400, body });
  const alert = alertOf(finding({ title: 'web:2 <!channel>', changes: [modified('memory', 512, 256)] }));
  expect(await send(alert)).toEqual({ outcome: 'sent' });
  const text = expect.stringMatching(/web:2 &lt;!channel&gt;\nmemory {2}512 -&gt; 256\nFix: look/);
  expect(slack.received.map(({ message }) => message)).toEqual([{ text, mrkdwn: false, unfurl_links: false }]);
});

test('a mention or a link in a name stays text', () => {
  const name = '<!channel> <https://example.com|x> ``` *x*';
  const message = slackMessage(
    alertOf(finding({ title: name, by: name, fix: name, changes: [{ path: name, kind: 'added', after: name }] })),
    0,
  );
  expect(JSON.stringify(message)).not.toMatch(/[<>]/);
  const marked = message.blocks.filter((block) => block.text?.type === 'mrkdwn').map((block) => block.text);
  expect(marked).toEqual([
    { type: 'mrkdwn', verbatim: true, text: expect.stringMatching(/^```[^`]*&lt;!channel&gt;[^`]*```$/) },
  ]);
});

test('a 429 is tried again after Retry-After, and a 500 after a pause', async () => {
  slack.replies.push({ status: 429, body: 'rate_limited', retryAfter: 7 }, { status: 500, body: 'rollup_error' });
  expect(await send()).toEqual({ outcome: 'sent' });
  expect([clock.now(), slack.received.length]).toEqual([9000, 1]);
});

test('a Retry-After beyond the time left is handed back to the queue', async () => {
  slack.replies.push({ status: 429, body: 'rate_limited', retryAfter: 600 });
  expect(await send()).toMatchObject({ outcome: 'retry', retryAfterSeconds: 600 });
});

test('silence ends in a timeout', async () => {
  slack.replies.push('silence', 'silence', 'silence', 'silence');
  expect(await send(undefined, 'token', 100)).toEqual({ outcome: 'retry', reason: 'Slack did not answer in time' });
});

test('an answer that stalls halfway is judged by its status', async () => {
  slack.replies.push({ status: 500, body: 'rollup_', stalls: true }, { status: 200, body: 'o', stalls: true });
  expect(await send(undefined, 'token', 1000)).toEqual({ outcome: 'sent' });
  expect([slack.replies, slack.received.length]).toEqual([[], 1]);
});

test('a revoked webhook is refused for good, without its URL', async () => {
  expect(await send(undefined, 'revoked')).toEqual({ outcome: 'refused', reason: 'Slack answered 404 no_service' });
});

test.each(['ftp://127.0.0.1/token', 'token', ''])(
  'the secret "%s" is not posted to, and not quoted',
  async (secret) => {
    await expect(postAll([{}], { ...slack.posting(), secret, clock, deadline: 0 })).rejects.toThrow(
      /^The Slack route has no https URL to post to: store the webhook URL as its secret's whole value.$/,
    );
  },
);

test.each([
  [{}, ['a', 'b', 'c']],
  [{ families: ['pay*'] }, ['a', 'c']],
  [{ minSeverity: 'critical' }, ['a']],
  [{ accounts: ['444455556666'] }, undefined],
])('the route %j takes %j', (filter, ids) => {
  const alert = alertOf(
    finding({ id: 'a', family: 'payments', severity: 'critical' }),
    finding({ id: 'b' }),
    finding({ id: 'c', family: undefined }),
  );
  expect(partFor(alert, filter)?.findings.map(({ id }) => id)).toEqual(ids);
  expect(partFor({ ...alertOf(), kind: 'test' }, filter)).toBeDefined();
});

test.each([[[]], [[finding()]]])(
  'a repeated baseline passes Slack by, and its email says why it comes: %#',
  (findings) => {
    const first = { ...makeAlert('baseline', HOME, findings, 0), watch: 'ours' };
    const repeat = parseOwnAlert(JSON.stringify({ ...first, repeat: true }), 'ours');
    expect([partFor(first, {}), partFor(repeat, {})]).toEqual([first, undefined]);
    expect(emailText(repeat)).toMatch(/sent again.* because an address was confirmed/);
    expect(emailText(first)).not.toContain('again');
  },
);

describe('a message on the queue', () => {
  const alert = alertOf(finding());
  const parse = (message) => parseOwnAlert(typeof message === 'string' ? message : JSON.stringify(message), 'ours');

  test('is taken if it is an alert of this watch', () => {
    expect(parse({ ...alert, watch: 'ours' })).toEqual({ ...alert, watch: 'ours' });
  });

  test('keeps the fields that the parser does not know', () => {
    const sent = { ...alertOf(finding({ extra: { a: 1 } })), watch: 'ours', extra: 2 };
    expect(parse(sent)).toEqual(sent);
  });

  test('is posted whole if it was queued before findings had a subject', () => {
    const old = ['web', 'api'].map((name) => {
      const { subject, signature, phrasing, ...rest } = changed(name);
      return rest;
    });
    const text = JSON.stringify(slackMessage(parse({ ...alertOf(...old), watch: 'ours' }), 0));
    expect(text).toMatch(/web:4 changed.*api:4 changed/);
  });

  test.each([
    ["another watch's alert", { ...alert, watch: 'ours-too' }],
    ["another watch's malformed alert", { watch: 'theirs', findings: 3 }],
    ['an alert that names no watch', alert],
    ['plain text', 'The backup of ours is done.'],
    ['empty', ''],
    ['an alarm about this watch', { AlarmName: 'stale', Trigger: { Dimensions: [{ value: 'ours' }] } }],
    ['JSON that quotes an alert', { forwarded: { ...alert, watch: 'ours' } }],
    ['JSON with some of the same keys', { schemaVersion: 1, kind: 'findings', findings: [] }],
    ['a list', [alert]],
    ['null', null],
  ])('is skipped if it is %s', (_, message) => {
    expect(parse(message)).toBeUndefined();
  });

  test.each([
    [{ ...alert, watch: 'ours', findings: 3 }, /^Malformed alert: findings must be a list/],
    [{ ...alert, watch: 'ours', schemaVersion: 2 }, /^Malformed alert: schemaVersion/],
    ['{"watch":"ours","findings":[', /^Malformed alert: it is not valid JSON/],
  ])('is refused if it names this watch and is malformed: %#', (message, error) => {
    expect(() => parse(message)).toThrow(error);
  });
});
