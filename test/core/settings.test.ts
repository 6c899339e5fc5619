import { parseSettings } from '../../core';
import { makeConfig } from '../../core/settings/config';

test.each([
  [{ interval: 5 }, /unknown key "interval"; did you mean "intervalMinutes"/],
  [
    { slack: [{ secretArn: 'arn:aws:secretsmanager:us-east-1:111122223333:secret:x', family: [] }] },
    /slack\[0\] has an unknown key "family"; did you mean "families"/,
  ],
  [{ rules: { 'revision-no-op': 'off' } }, /did you mean "revision-noop"/],
  [{ minSeverity: 'warn' }, /minSeverity must be one of .*did you mean "warning"/],
  [{ accounts: [111122223333] }, /accounts\[0\] must be an account id of 12 digits, in quotes/],
  [{ mute: [{ rule: 'revision-noop', until: '1 March' }] }, /mute\[0\].until must be a date/],
  [{ mute: [{ reason: 'noisy' }] }, /needs a rule or a resource/],
  [{ readsPerSecond: 0 }, /readsPerSecond must be more than 0/],
  [[], /must be an object/],
])('refuses %j', (settings, message) => {
  expect(() => parseSettings(settings)).toThrow(message);
});

test('a webhook URL in place of its secret is refused without being repeated', () => {
  const parse = () => parseSettings({ slack: [{ secretArn: 'https://hooks.example/T0/B0/token' }] });
  expect(parse).toThrow(/not the webhook URL itself/);
  expect(parse).not.toThrow(/token/);
});

test('exclude wins over include', () => {
  const { watches } = makeConfig({ families: { include: ['web*', 'ci-*'], exclude: ['ci-*'] } });
  expect(['web', 'web-2', 'ci-7', 'api'].filter(watches)).toEqual(['web', 'web-2']);
});

describe('a finding', () => {
  const finding = {
    rule: 'revision-noop',
    severity: 'warning',
    resource: 'arn:aws:ecs:us-east-1:111122223333:task-definition/legacy-app:3',
    subject: { type: 'revision', name: 'legacy-app', revision: 3 },
  };

  test('is muted through the last day, and no longer', () => {
    const config = makeConfig({
      mute: [{ rule: 'revision-noop', resource: '*/legacy-*', until: '2027-03-01', reason: 're-pulls' }],
    });
    expect(config.apply(finding, Date.parse('2027-03-01T23:59:00Z')).muted).toEqual({
      until: '2027-03-01',
      reason: 're-pulls',
    });
    expect(config.apply(finding, Date.parse('2027-03-02T00:00:00Z')).muted).toBeUndefined();
    expect(config.apply({ ...finding, rule: 'revision-changed' }, 0).muted).toBeUndefined();
  });

  test("takes its rule's setting", () => {
    expect(makeConfig({ rules: { 'revision-noop': 'off' } }).apply(finding, 0)).toBeUndefined();
    expect(makeConfig({ rules: { 'revision-noop': 'critical' } }).apply(finding, 0).severity).toBe('critical');
  });
});
